package io.coppice.sql.optimise;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.PlanPrinter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Finds similar sums from one sum and one count: `sum(a * 2 + 1)` is `sum(a) * 2 + count(a)`, and
/// beside `sum(a)`, `avg(a)` is `sum(a) / count(a)`. Statistics can then answer them too.
///
/// Only what is exact is rewritten: see [LinearForm]. The result is computed in 38 digits, so it
/// overflows just when the sum as written does.
final class CombineSums {
    /// With fewer rows in a group, computing its results would cost more than it saves.
    private static final double LEAST_ROWS_PER_GROUP = 4;

    private static final DataType WHOLE_NUMBER = DataType.decimal(DataType.MAX_PRECISION, 0);

    private final FunctionContext context;
    private final NewColumns columns;
    private final Estimator estimator = new Estimator();

    CombineSums(FunctionContext context, NewColumns columns) {
        this.context = context;
        this.columns = columns;
    }

    Plan apply(Plan original) {
        Plan plan = original.mapInputs(this::apply);
        if (!(plan instanceof Plan.Aggregate groups)
                || groups.calls().stream()
                        .noneMatch(call -> call.function().name().equals("sum"))) {
            return plan;
        }
        Combined combined = new Combined(groups);
        boolean pays =
                combined.derives
                        && (groups.keys().isEmpty()
                                || (combined.calls.size() <= groups.calls().size()
                                        && estimator.of(groups).rows() * LEAST_ROWS_PER_GROUP
                                                <= estimator.of(groups.input()).rows()));
        return pays
                ? new Plan.Project(
                        new Plan.Aggregate(
                                groups.input(),
                                groups.keys(),
                                List.copyOf(combined.calls.values())),
                        combined.results)
                : plan;
    }

    /// What one accumulator does.
    private record Work(
            BoundAggregate function, List<Expression> arguments, @Nullable Expression condition) {
        static Work of(AggregateCall call) {
            return new Work(call.function(), call.arguments(), call.condition());
        }
    }

    /// The calls that are left of one aggregation, and its results in their terms.
    private final class Combined {
        final Map<Work, AggregateCall> calls = new LinkedHashMap<>();
        final List<Assignment> results = new ArrayList<>();
        boolean derives;

        private final Set<Work> written;

        /// The sums that others are derived from.
        private final Set<Expression> bases = new HashSet<>();

        Combined(Plan.Aggregate groups) {
            written = groups.calls().stream().map(Work::of).collect(Collectors.toSet());
            for (AggregateCall call : groups.calls()) {
                LinearForm form =
                        is("sum", call) ? LinearForm.of(call.arguments().getFirst()) : null;
                if (form != null && !form.isPlain()) {
                    bases.add(form.base());
                }
            }
            results.addAll(Assignment.identities(Assignment.targets(groups.keys())));
            for (AggregateCall call : groups.calls()) {
                Optimiser.checkAlive();
                results.add(new Assignment(call.target(), result(call)));
            }
        }

        private static boolean is(String function, AggregateCall call) {
            return call.function().name().equals(function)
                    && call.inputs().stream().allMatch(Expression::deterministic);
        }

        private Expression result(AggregateCall call) {
            Expression derived =
                    is("sum", call) ? sum(call) : is("avg", call) ? average(call) : null;
            if (derived == null) {
                return is("count", call) && call.arguments().size() == 1
                        ? count(call.arguments().getFirst(), call)
                        : column(Work.of(call), call.target().name());
            }
            derives = true;
            return Casts.assign(derived, call.target().type(), context);
        }

        private @Nullable Expression sum(AggregateCall call) {
            LinearForm form = LinearForm.of(call.arguments().getFirst());
            Expression base = form.base();
            if (!bases.contains(base)) {
                return null;
            }
            // A sum of unsigned numbers wraps, and so does arithmetic in its type.
            boolean wraps = call.target().type().kind() == Kind.UINT64;
            if (wraps
                    && (base.type().isSignedInteger()
                            || form.factor().signum() < 0
                            || form.offset().signum() < 0)) {
                return null;
            }
            Expression total = wraps ? aggregate("sum", base, call) : exactSum(base, call);
            Expression scaled =
                    form.factor().compareTo(BigDecimal.ONE) == 0
                            ? total
                            : function("multiply", total, constant(form.factor(), wraps));
            if (form.offset().signum() == 0) {
                return scaled;
            }
            Expression count = count(base, call);
            return function(
                    "plus",
                    scaled,
                    function(
                            "multiply",
                            wraps ? count : Casts.cast(count, WHOLE_NUMBER, context),
                            constant(form.offset(), wraps)));
        }

        private Expression exactSum(Expression base, AggregateCall call) {
            DataType type = base.type();
            if (type.isDecimal()) {
                return aggregate("sum", base, call);
            }
            // No table has the 2^48 rows that would make a sum of narrow unsigned numbers wrap.
            if (!type.isSignedInteger() && type.bits() <= Short.SIZE) {
                return Casts.cast(
                        aggregate("sum", base, call),
                        WHOLE_NUMBER.withNullable(type.nullable()),
                        context);
            }
            Expression signed =
                    type.isSignedInteger()
                            ? base
                            : Casts.cast(
                                    base, DataType.INT64.withNullable(type.nullable()), context);
            return aggregate("_partialSum", signed, call);
        }

        /// A mean of decimals is divided more exactly, and a sum of unsigned numbers may wrap.
        private @Nullable Expression average(AggregateCall call) {
            Expression value = call.arguments().getFirst();
            if (!(value.type().isFloat() || value.type().isSignedInteger())
                    || !written.contains(work("sum", List.of(value), call))) {
                return null;
            }
            Expression sum =
                    bases.contains(value) ? exactSum(value, call) : aggregate("sum", value, call);
            return function("divide", function("toFloat64", sum), count(value, call));
        }

        private Expression count(Expression value, AggregateCall like) {
            return value.type().nullable() || value.type().kind() == Kind.NOTHING
                    ? aggregate("count", value, like)
                    : column(work("count", List.of(), like), "count()");
        }

        private Expression aggregate(String function, Expression value, AggregateCall like) {
            return column(
                    work(function, List.of(value), like),
                    function + "(" + PlanPrinter.text(value) + ")");
        }

        private Work work(String function, List<Expression> arguments, AggregateCall like) {
            return new Work(
                    AggregateRegistry.bind(
                            function,
                            List.of(),
                            arguments.stream().map(Expression::type).toList(),
                            false),
                    arguments,
                    like.condition());
        }

        private Column column(Work work, String name) {
            return calls.computeIfAbsent(
                            work,
                            _ ->
                                    new AggregateCall(
                                            columns.named(name, work.function.type()),
                                            work.function,
                                            work.arguments,
                                            work.condition))
                    .target();
        }
    }

    private Expression function(String name, Expression... arguments) {
        return FunctionRegistry.builtIn().call(name, List.of(arguments), context);
    }

    private Literal constant(BigDecimal value, boolean unsigned) {
        return unsigned
                ? Literal.of(DataType.UINT64, value.longValue())
                : Evaluator.constant(
                        Casts.cast(
                                Literal.of(value.toPlainString()),
                                DataType.decimal(
                                        Math.max(value.precision(), value.scale()), value.scale()),
                                context));
    }
}
