package io.coppice.sql.optimise;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Gives a scan the filters that other scans have on columns that joins make equal to its own,
/// however many joins and subqueries lie between. In
///
/// ```sql
/// (SELECT * FROM a WHERE k < 10) AS a JOIN b ON a.k = b.k JOIN c ON b.k = c.k
/// ```
///
/// `b` and `c` get `k < 10` too, and skip by it.
final class SpreadFilters {
    private final FunctionContext context;

    SpreadFilters(FunctionContext context) {
        this.context = context;
    }

    Plan apply(Plan original) {
        Plan plan = original.mapInputs(this::apply);
        if (!(plan instanceof Plan.Join join)) {
            return plan;
        }
        Plan left = join.left();
        Plan right = join.right();
        for (int i = 0; i < join.leftKeys().size(); i++) {
            if (join.leftKeys().get(i) instanceof Column first
                    && join.rightKeys().get(i) instanceof Column second
                    && PushPredicates.isExact(first.type())) {
                right =
                        join.kind().keepsRight()
                                ? right
                                : restricted(right, second, filters(left, first));
                left =
                        join.kind().keepsLeft()
                                ? left
                                : restricted(left, first, filters(right, second));
            }
        }
        return new Plan.Join(
                join.kind(),
                left,
                right,
                join.leftKeys(),
                join.rightKeys(),
                join.residual(),
                join.outputs());
    }

    /// Conjuncts of one column each, which hold for this column's values that are not NULL.
    private static List<Expression> filters(Plan plan, Column column) {
        Optimiser.checkAlive();
        if (plan instanceof Plan.Scan scan) {
            return scan.conjuncts().stream()
                    .filter(conjunct ->
                            conjunct.movable() && conjunct.columns().equals(Set.of(column)))
                    .toList();
        }
        Column below = source(plan, column);
        return below == null
                ? List.of()
                : plan.inputs().stream()
                        .filter(input -> input.output().contains(below))
                        .flatMap(input -> filters(input, below).stream())
                        .toList();
    }

    /// The column of an input that gives all this one's values, if dropping some of those values
    /// there drops just them here.
    private static @Nullable Column source(Plan plan, Column column) {
        if (!(Estimator.definition(column, plan) instanceof Column below)) {
            return null;
        }
        boolean passes =
                switch (plan) {
                    case Plan.Filter _, Plan.Project _, Plan.Aggregate _ -> true;
                    case Plan.Join join ->
                            join.left().output().contains(below)
                                    ? !join.kind().keepsRight()
                                    : join.kind().filtersRight()
                                            || (join.kind().givesAllPairs()
                                                    && !join.kind().keepsLeft());
                    default -> false;
                };
        return passes ? below : null;
    }

    /// The plan without some or all of the rows whose column fails the filters.
    private Plan restricted(Plan plan, Column column, List<Expression> filters) {
        if (filters.isEmpty()) {
            return plan;
        }
        Optimiser.checkAlive();
        if (plan instanceof Plan.Scan scan) {
            Set<Expression> conjuncts = new LinkedHashSet<>(scan.conjuncts());
            for (Expression filter : filters) {
                Expression copy =
                        copy(filter, Map.of(filter.columns().iterator().next(), column), context);
                if (copy != null && copy.movable()) {
                    conjuncts.add(copy);
                }
            }
            return new Plan.Scan(
                    scan.table(), scan.output(), scan.sources(), List.copyOf(conjuncts));
        }
        Column below = source(plan, column);
        if (below == null) {
            return plan;
        }
        Plan fewer =
                plan.mapInputs(input ->
                        input.output().contains(below) ? restricted(input, below, filters) : input);
        Column twin = plan instanceof Plan.Join join ? twin(join, below) : null;
        return twin == null
                ? fewer
                : fewer.mapInputs(input ->
                        input.output().contains(twin) ? restricted(input, twin, filters) : input);
    }

    /// The other side's column that an inner join makes equal to this one.
    private static @Nullable Column twin(Plan.Join join, Column column) {
        int left = join.leftKeys().indexOf(column);
        int right = join.rightKeys().indexOf(column);
        Expression other =
                left >= 0
                        ? join.rightKeys().get(left)
                        : right >= 0 ? join.leftKeys().get(right) : null;
        return join.kind() == Plan.Join.Kind.INNER && other instanceof Column twin ? twin : null;
    }

    /// An expression over other keys, or null if it reads more than keys. It binds the calls anew,
    /// since two keys may differ in whether they are nullable.
    static @Nullable Expression copy(
            Expression expression, Map<Expression, Expression> twins, FunctionContext context) {
        if (expression instanceof Literal) {
            return expression;
        }
        if (twins.containsKey(expression) || !(expression instanceof Call call)) {
            return twins.get(expression);
        }
        List<Expression> arguments = new ArrayList<>();
        boolean sameTypes = true;
        for (Expression argument : call.arguments()) {
            Expression copy = copy(argument, twins, context);
            if (copy == null) {
                return null;
            }
            sameTypes &= copy.type().equals(argument.type());
            arguments.add(copy);
        }
        if (sameTypes) {
            return call.withArguments(arguments);
        }
        boolean rebindable =
                call.implementation().form() == Implementation.Form.STRICT
                        || call.name().equals("and")
                        || call.name().equals("or");
        return rebindable ? FunctionRegistry.builtIn().call(call.name(), arguments, context) : null;
    }
}
