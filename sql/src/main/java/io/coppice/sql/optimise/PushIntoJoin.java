package io.coppice.sql.optimise;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Sorts the conjuncts of one join, and those above it, into keys, filters of its two sides, and
/// the residual.
///
/// | conjunct | goes to a side |
/// |---|---|
/// | of ON | unless that side's unmatched rows are kept |
/// | above the join | unless that side can be missing, or only one of its matches counts |
///
/// A conjunct that can throw goes to no side, where it would meet rows that the join removes.
final class PushIntoJoin {
    private final PushPredicates pusher;
    private final FunctionContext context;
    private final Plan.Join join;
    private final Set<Column> leftColumns;
    private final Set<Column> rightColumns;
    private final List<Expression> toLeft = new ArrayList<>();
    private final List<Expression> toRight = new ArrayList<>();
    private final List<Expression> leftKeys;
    private final List<Expression> rightKeys;
    private final List<Expression> residual = new ArrayList<>();
    private final List<Expression> above = new ArrayList<>();

    PushIntoJoin(PushPredicates pusher, FunctionContext context, Plan.Join join) {
        this.pusher = pusher;
        this.context = context;
        this.join = join;
        this.leftColumns = new HashSet<>(join.left().output());
        this.rightColumns = new HashSet<>(join.right().output());
        this.leftKeys = new ArrayList<>(join.leftKeys());
        this.rightKeys = new ArrayList<>(join.rightKeys());
    }

    Plan push(List<Expression> conjuncts) {
        Plan.Join.Kind kind = NarrowOuterJoin.kind(join, conjuncts);
        for (Expression conjunct : FactorConjuncts.apply(Conjuncts.of(join.residual()), context)) {
            if (!toSide(conjunct, !kind.keepsLeft(), !kind.keepsRight())) {
                toCondition(conjunct);
                imply(conjunct, !kind.keepsLeft(), !kind.keepsRight());
            }
        }
        Map<Column, Expression> inputs = new HashMap<>();
        join.outputs().forEach(output -> inputs.put(output.target(), output.value()));
        for (Expression conjunct : conjuncts) {
            Expression below =
                    conjunct.substitute(
                            column -> asType(requireNonNull(inputs.get(column)), column.type()));
            boolean rightAllowed = kind.givesAllPairs() && !kind.keepsLeft();
            if (toSide(below, !kind.keepsRight(), rightAllowed)) {
                continue;
            }
            imply(below, !kind.keepsRight(), rightAllowed);
            if (kind == Plan.Join.Kind.INNER
                    && (!below.mayThrow() || (above.isEmpty() && canBeKey(below)))) {
                toCondition(below);
            } else {
                above.add(conjunct);
            }
        }
        List<Expression> forRight =
                kind.keepsRight() ? List.of() : copies(toLeft, leftKeys, rightKeys, rightColumns);
        toLeft.addAll(
                kind.keepsLeft() ? List.of() : copies(toRight, rightKeys, leftKeys, leftColumns));
        toRight.addAll(forRight);
        if (!kind.keepsLeft()) {
            toLeft.addAll(NarrowOuterJoin.presenceOf(leftKeys, join.left(), context));
        }
        if (!kind.keepsRight()) {
            toRight.addAll(NarrowOuterJoin.presenceOf(rightKeys, join.right(), context));
        }
        Plan left = pusher.push(join.left(), toLeft);
        Plan right = pusher.push(join.right(), toRight);
        return Plan.Filter.over(
                new Plan.Join(
                        kind,
                        left,
                        right,
                        leftKeys,
                        rightKeys,
                        Conjuncts.and(residual, context),
                        join.outputs()),
                above);
    }

    private Expression asType(Expression value, DataType type) {
        return value.type().equals(type) ? value : Casts.cast(value, type, context);
    }

    private boolean toSide(Expression conjunct, boolean leftAllowed, boolean rightAllowed) {
        Optimiser.checkAlive();
        if (!conjunct.movable()) {
            return false;
        }
        if (leftAllowed && leftColumns.containsAll(conjunct.columns())) {
            return toLeft.add(conjunct);
        }
        return rightAllowed
                && rightColumns.containsAll(conjunct.columns())
                && toRight.add(conjunct);
    }

    private void imply(Expression conjunct, boolean leftAllowed, boolean rightAllowed) {
        if (leftAllowed) {
            toLeft.addAll(ImplyConjuncts.on(leftColumns, conjunct, context));
        }
        if (rightAllowed) {
            toRight.addAll(ImplyConjuncts.on(rightColumns, conjunct, context));
        }
    }

    private void toCondition(Expression conjunct) {
        JoinKey key = canBeKey(conjunct) ? key(conjunct) : null;
        if (key != null) {
            leftKeys.add(key.left());
            rightKeys.add(key.right());
        }
        if (key == null || !key.exact()) {
            residual.add(conjunct);
        }
    }

    /// A key is computed for all rows of its side, so one that can throw must have nothing before
    /// it.
    private boolean canBeKey(Expression conjunct) {
        return conjunct.deterministic()
                && (!conjunct.mayThrow() || (residual.isEmpty() && leftKeys.isEmpty()))
                && key(conjunct) != null;
    }

    private @Nullable JoinKey key(Expression conjunct) {
        if (!(conjunct instanceof Call call) || !call.name().equals("equals")) {
            return null;
        }
        Expression first = call.arguments().getFirst();
        Expression second = call.arguments().getLast();
        if (reads(first, leftColumns) && reads(second, rightColumns)) {
            return JoinKey.of(first, second, context);
        }
        return reads(second, leftColumns) && reads(first, rightColumns)
                ? JoinKey.of(second, first, context)
                : null;
    }

    private static boolean reads(Expression expression, Set<Column> side) {
        Set<Column> columns = expression.columns();
        return !columns.isEmpty() && side.containsAll(columns);
    }

    /// What holds for one side's key holds for the other's in every pair that matches.
    private List<Expression> copies(
            List<Expression> conjuncts,
            List<Expression> keys,
            List<Expression> otherKeys,
            Set<Column> otherSide) {
        Map<Expression, Expression> twins = new HashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            if (PushPredicates.isExact(keys.get(i).type())) {
                twins.put(keys.get(i), otherKeys.get(i));
            }
        }
        List<Expression> copies = new ArrayList<>();
        for (Expression conjunct : conjuncts) {
            Expression copy = SpreadFilters.copy(conjunct, twins, context);
            if (copy != null && !copy.mayThrow() && reads(copy, otherSide)) {
                copies.add(copy);
            }
        }
        return copies;
    }
}
