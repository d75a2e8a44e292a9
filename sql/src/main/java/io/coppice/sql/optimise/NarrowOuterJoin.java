package io.coppice.sql.optimise;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/// Finds the outer joins whose unmatched rows a filter above removes anyway: `a LEFT JOIN b ...
/// WHERE b.x > 0` is an inner join.
final class NarrowOuterJoin {
    private NarrowOuterJoin() {}

    static Plan.Join.Kind kind(Plan.Join join, List<Expression> conjuncts) {
        return !join.kind().givesAllPairs()
                ? join.kind()
                : Plan.Join.Kind.keeping(
                        join.kind().keepsLeft() && !rejectsMissing(join, join.right(), conjuncts),
                        join.kind().keepsRight() && !rejectsMissing(join, join.left(), conjuncts));
    }

    /// A key that is NULL matches nothing. This says so for the keys that an outer join of the plan
    /// may leave NULL.
    static List<Expression> presenceOf(List<Expression> keys, Plan plan, FunctionContext context) {
        return keys.stream()
                .filter(key ->
                        key instanceof Column column
                                && column.type().nullable()
                                && mayBeMissing(column, plan))
                .map(key -> FunctionRegistry.builtIn().call("isNotNull", List.of(key), context))
                .toList();
    }

    private static boolean mayBeMissing(Column column, Plan plan) {
        if (!(plan instanceof Plan.Join
                        || plan instanceof Plan.Project
                        || plan instanceof Plan.Filter)
                || !(Estimator.definition(column, plan) instanceof Column below)) {
            return false;
        }
        if (plan instanceof Plan.Join join
                && join.kind().givesAllPairs()
                && (join.right().output().contains(below)
                        ? join.kind().keepsLeft()
                        : join.kind().keepsRight())) {
            return true;
        }
        return plan.inputs().stream()
                .anyMatch(input -> input.output().contains(below) && mayBeMissing(below, input));
    }

    private static boolean rejectsMissing(Plan.Join join, Plan side, List<Expression> conjuncts) {
        Set<Expression> columns = new HashSet<>(side.output());
        Set<Column> nulls = new HashSet<>();
        for (Assignment output : join.outputs()) {
            if (columns.contains(output.value()) && output.target().type().nullable()) {
                nulls.add(output.target());
            }
        }
        return conjuncts.stream().anyMatch(conjunct -> isNeverTrue(conjunct, nulls));
    }

    private static boolean isNeverTrue(Expression condition, Set<Column> nulls) {
        for (Expression alternative : Conjuncts.alternatives(condition)) {
            boolean rejected = false;
            for (Expression term : Conjuncts.of(alternative)) {
                boolean testsNull = term instanceof Call call && call.name().equals("isNotNull");
                rejected |= isNull(testsNull ? ((Call) term).arguments().getFirst() : term, nulls);
            }
            if (!rejected) {
                return false;
            }
        }
        return true;
    }

    private static boolean isNull(Expression expression, Set<Column> nulls) {
        if (expression instanceof Call call
                && call.type().nullable()
                && call.implementation().form() == Implementation.Form.STRICT) {
            for (Expression argument : call.arguments()) {
                if (isNull(argument, nulls)) {
                    return true;
                }
            }
        }
        return expression instanceof Column column && nulls.contains(column);
    }
}
