package io.coppice.engine.pipeline;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.Assignment;
import io.coppice.storage.scan.Facts;
import io.coppice.storage.scan.Goal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What the operators above know at run time about the rows that they need. A source may ignore all
/// of it.
///
/// @param hints rows that fail one of these would be dropped anyway; none can throw
/// @param goal what the rows are for; its keys are over the plan's columns
/// @param totals an aggregation that can take whole zones by their statistics
/// @param firstRows how many of the goal's first rows are wanted, if no operator above drops any;
///   else 0
public record ScanHints(
        List<Expression> hints, Goal goal, @Nullable ZoneTotals totals, int firstRows) {
    public ScanHints(List<Expression> hints, Goal goal, @Nullable ZoneTotals totals) {
        this(hints, goal, totals, 0);
    }

    public static final ScanHints ALL = new ScanHints(List.of(), new Goal.AllRows(), null);

    /// Makes the [Goal.Totals] for one scan.
    public interface ZoneTotals {
        /// Makes the goal.
        ///
        /// @param toTable restates an expression of the plan over the table's own columns
        Goal.Totals goal(UnaryOperator<Expression> toTable, Facts facts);
    }

    /// The same hints for another goal, and no totals.
    public ScanHints withGoal(Goal wanted) {
        return new ScanHints(hints, wanted, null);
    }

    public ScanHints withHints(List<Expression> more) {
        return new ScanHints(Stream.concat(hints.stream(), more.stream()).toList(), goal, totals);
    }

    /// The same demand on an operator's input, as far as it can be stated there.
    ///
    /// @param definitions what the operator's columns are, in terms of that input's
    public ScanHints through(Map<Column, ? extends Expression> definitions) {
        List<Expression> restated = new ArrayList<>();
        for (Expression hint : hints) {
            Expression below = restate(hint, definitions);
            if (below != null && !below.mayThrow()) {
                restated.add(below);
            }
        }
        if (!(goal instanceof Goal.FirstRows first)) {
            return new ScanHints(restated, goal, null);
        }
        List<Expression> keys = new ArrayList<>();
        for (Expression key : first.keys()) {
            Expression below = restate(key, definitions);
            if (below == null) {
                break;
            }
            keys.add(below);
        }
        return new ScanHints(
                restated,
                keys.isEmpty()
                        ? ALL.goal
                        : new Goal.FirstRows(keys, first.orders(), first.threshold()),
                null);
    }

    /// Like [#through], for an operator that keeps every row and defines every column, and so may
    /// have its input's zones totalled.
    public ScanHints throughProjection(Map<Column, ? extends Expression> definitions) {
        ScanHints below = through(definitions);
        ZoneTotals above = totals;
        if (above == null || !definitions.values().stream().allMatch(Expression::deterministic)) {
            return new ScanHints(below.hints, below.goal, null, firstRows);
        }
        return new ScanHints(
                below.hints,
                below.goal,
                (toTable, facts) ->
                        above.goal(
                                expression ->
                                        toTable.apply(
                                                expression.substitute(column ->
                                                        requireNonNull(definitions.get(column)))),
                                facts));
    }

    public static Map<Column, Expression> definitions(List<Assignment> assignments) {
        return assignments.stream()
                .collect(Collectors.toMap(Assignment::target, Assignment::value));
    }

    private static @Nullable Expression restate(
            Expression expression, Map<Column, ? extends Expression> definitions) {
        if (!definitions.keySet().containsAll(expression.columns())) {
            return null;
        }
        Expression below = expression.substitute(column -> requireNonNull(definitions.get(column)));
        return below.deterministic() ? below : null;
    }
}
