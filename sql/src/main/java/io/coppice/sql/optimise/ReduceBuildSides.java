package io.coppice.sql.optimise;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Spares a large input of a chain of inner joins the rows that a small, filtered table would
/// remove only later.
///
/// At run time a join's keys filter the side that probes it, and never a side that is built first.
/// So where `big.k` must equal `small.k`, directly or through a third input, `big` gets a semi join
/// of its own with `small`. If `big` is a GROUP BY on that key, the semi join goes below it, as for
/// a correlated aggregate.
final class ReduceBuildSides {
    /// How many times larger an input must be, for a second scan of the small table to pay.
    private static final int LEAST_RATIO = 4;

    private static final double LEAST_ROWS = 10_000;

    private final List<Set<Expression>> equalKeys = new ArrayList<>();

    private final Estimator estimator;

    /// @param equalities pairs of keys that the chain makes equal
    ReduceBuildSides(List<List<Expression>> equalities, Estimator estimator) {
        this.estimator = estimator;
        for (List<Expression> pair : equalities) {
            Set<Expression> merged = new LinkedHashSet<>(pair);
            equalKeys.stream()
                    .filter(keys -> !Collections.disjoint(keys, pair))
                    .forEach(merged::addAll);
            equalKeys.removeIf(merged::containsAll);
            equalKeys.add(merged);
        }
    }

    /// One of the inputs, with the same columns and perhaps fewer rows.
    ///
    /// @param below the inputs that are joined before it, and so are read after it
    Plan reduce(Plan built, List<Plan> below) {
        for (Plan other : below) {
            if (other instanceof Plan.Scan small
                    && small.table().isStored()
                    && isSelective(small)) {
                Plan reduced = reduce(built, small);
                if (reduced != null) {
                    return reduced;
                }
            }
        }
        return built;
    }

    private boolean isSelective(Plan.Scan scan) {
        return estimator.of(scan).selectivity() <= 0.5
                && scan.conjuncts().stream().allMatch(Expression::deterministic);
    }

    private @Nullable Plan reduce(Plan built, Plan.Scan small) {
        Plan rows = built instanceof Plan.Aggregate groups ? groups.input() : built;
        List<Assignment> definitions =
                built instanceof Plan.Aggregate groups
                        ? groups.keys()
                        : Assignment.identities(built.output());
        List<Expression> ownKeys = new ArrayList<>();
        List<Expression> smallKeys = new ArrayList<>();
        for (Set<Expression> keys : equalKeys) {
            Optional<Assignment> own =
                    definitions.stream()
                            .filter(key -> keys.contains(key.target()) && key.value().movable())
                            .findFirst();
            Optional<Column> theirs = small.output().stream().filter(keys::contains).findFirst();
            if (own.isPresent() && theirs.isPresent()) {
                ownKeys.add(own.get().value());
                smallKeys.add(theirs.get());
            }
        }
        if (ownKeys.isEmpty()
                || estimator.of(rows).rows()
                        < Math.max(LEAST_ROWS, LEAST_RATIO * estimator.of(small).rows())
                || !Collections.disjoint(rows.output(), small.output())) {
            return null;
        }
        Plan fewer =
                new Plan.Join(
                        Plan.Join.Kind.SEMI,
                        rows,
                        small,
                        ownKeys,
                        smallKeys,
                        null,
                        Assignment.identities(rows.output()));
        return built instanceof Plan.Aggregate ? built.mapInputs(_ -> fewer) : fewer;
    }
}
