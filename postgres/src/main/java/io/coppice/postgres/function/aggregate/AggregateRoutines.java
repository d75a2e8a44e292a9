package io.coppice.postgres.function.aggregate;

import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Likeness;
import io.coppice.core.vector.DoubleVector;
import io.coppice.postgres.function.number.Numerics;
import io.coppice.postgres.routine.AggregateSite;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.plan.SortKey;
import java.util.ArrayList;
import java.util.List;

/// Counts, sums, extremes and the other general aggregates.
public final class AggregateRoutines {
    private AggregateRoutines() {}

    public static List<Routine> all() {
        Routine every =
                routine("bool_and(bool) bool")
                        .is("Whether all values are true.")
                        .gathers(call -> call.of("min", call.argument(0)));
        List<Routine> routines =
                new ArrayList<>(
                        List.of(
                                routine("count() int8")
                                        .is("The number of rows.")
                                        .gathers(call -> call.of("count")),
                                routine("count(any) int8")
                                        .is("The number of values that are not NULL.")
                                        .gathers(call -> call.count(call.argument(0))),
                                routine("sum(int2) int8")
                                        .is("The sum.")
                                        .gathers(call -> call.of("sum", call.argument(0))),
                                routine("sum(int4) int8")
                                        .is("The sum.")
                                        .gathers(call -> call.of("sum", call.argument(0))),
                                routine("sum(int8) numeric")
                                        .is("The sum.")
                                        .gathers(call -> exactSum(call, call.argument(0))),
                                routine("sum(numeric) numeric")
                                        .is("The sum.")
                                        .gathers(call -> exactSum(call, call.argument(0))),
                                routine("sum(float4) float4")
                                        .is("The sum.")
                                        .gathers(call ->
                                                call.of(Accumulators.REAL_SUM, call.argument(0))),
                                routine("sum(float8) float8")
                                        .is("The sum.")
                                        .gathers(call -> call.of("sum", call.argument(0))),
                                routine("avg(float4) float8")
                                        .is("The mean.")
                                        .gathers(call -> call.of("avg", call.argument(0))),
                                routine("avg(float8) float8")
                                        .is("The mean.")
                                        .gathers(call -> call.of("avg", call.argument(0))),
                                routine("min(anyelement) anyelement")
                                        .is("The least value.")
                                        .gathers(call -> extreme(call, false)),
                                routine("max(anyelement) anyelement")
                                        .is("The greatest value.")
                                        .gathers(call -> extreme(call, true)),
                                routine("any_value(anyelement) anyelement")
                                        .is("Any value that is not NULL.")
                                        .gathers(call ->
                                                orNull(call, call.of("any", call.argument(0)))),
                                every,
                                every.alias("every"),
                                routine("bool_or(bool) bool")
                                        .is("Whether any value is true.")
                                        .gathers(call -> call.of("max", call.argument(0)))));
        for (String type : List.of("int2", "int4", "int8", "numeric")) {
            routines.add(
                    routine("avg(" + type + ") numeric")
                            .is("The mean.")
                            .gathers(call ->
                                    call.call(
                                            "/",
                                            exactSum(call, call.argument(0)),
                                            call.call(
                                                    "nullif",
                                                    call.count(call.argument(0)),
                                                    Literal.of(DataType.INT64, 0)))));
        }
        for (String type : List.of("int2", "int4", "int8")) {
            String one = "(" + type + ") " + type;
            routines.add(
                    routine("bit_and" + one)
                            .is("The bits that all values have.")
                            .gathers(call -> call.of("groupBitAnd", call.argument(0))));
            routines.add(
                    routine("bit_or" + one)
                            .is("The bits that any value has.")
                            .gathers(call -> call.of("groupBitOr", call.argument(0))));
            routines.add(
                    routine("bit_xor" + one)
                            .is("The bits that an odd number of values have.")
                            .gathers(call -> call.of("groupBitXor", call.argument(0))));
        }
        routines.addAll(Spreads.all());
        routines.addAll(OrderedSets.all());
        return routines;
    }

    /// The sum of integers or numerics, as a `numeric`.
    static Expression exactSum(AggregateSite call, Expression given) {
        Numerics.Fixed fixed = Numerics.fixed(given);
        if (fixed == null) {
            // Values that differ only in their scale count once with DISTINCT.
            return !call.written().distinct()
                    ? call.of(Accumulators.NUMERIC_SUM, given)
                    : call.call(
                            "round",
                            call.of(Accumulators.NUMERIC_SUM, call.call("trim_scale", given)),
                            call.engine(
                                    "ifNull",
                                    greatestScale(call, call.call("scale", given)),
                                    Literal.of(DataType.INT32, 0)));
        }
        Expression value = Numerics.unwidened(fixed.value());
        Expression sum = call.of(value.type().isInteger() ? "_wideSum" : "sum", value);
        return fixed.isUniform()
                ? sum
                : Numerics.shown(
                        call.environment(),
                        new Numerics.Fixed(
                                sum,
                                greatestScale(
                                        call,
                                        Numerics.scaleWhereKnown(call.environment(), fixed))));
    }

    private static Expression greatestScale(AggregateSite call, Expression scale) {
        return call.written().add("max", false, List.of(scale));
    }

    private static Expression extreme(AggregateSite call, boolean greatest) {
        Expression given = call.argument(0);
        Base base = PostgresType.of(given.type()).base();
        if (base == Base.JSON) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FUNCTION,
                    "Values of type json have no order. Cast them to text");
        }
        // These have no aggregate of their own, and are taken as text.
        Expression value =
                (base == Base.VARCHAR || base == Base.NAME) && given.type().kind() == Kind.STRING
                        ? call.typing().cast(Operand.of(given), DataType.STRING)
                        : given;
        Expression ordered = call.typing().ordered(new SortKey(value, false, false)).value();
        // The bytes of a numeric order as its key does, but among equal values.
        Expression result =
                ordered.type().hasKey(Likeness.ORDER)
                                && !(value.type().base() instanceof NumericType)
                        ? call.written()
                                .add(
                                        greatest ? "argMax" : "argMin",
                                        false,
                                        List.of(
                                                value,
                                                call.engine(Likeness.ORDER.function(), ordered)))
                        : call.written().add(greatest ? "max" : "min", false, List.of(value));
        if (greatest && value.type().isFloat()) {
            Expression anyNaN =
                    call.written().add("max", false, List.of(call.engine("isNaN", value)));
            return call.engine(
                    "if",
                    anyNaN,
                    new Literal(value.type().bare(), DoubleVector.of(Double.NaN)),
                    result);
        }
        return orNull(call, result);
    }

    /// The engine's aggregates give an empty array for no rows.
    private static Expression orNull(AggregateSite call, Expression result) {
        return result.type().kind() != Kind.ARRAY
                ? result
                : call.onlyIf(
                        call.engine(
                                "greater",
                                call.count(call.argument(0)),
                                Literal.of(DataType.INT64, 0)),
                        result);
    }
}
