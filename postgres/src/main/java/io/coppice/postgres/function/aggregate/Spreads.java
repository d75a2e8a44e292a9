package io.coppice.postgres.function.aggregate;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.postgres.function.aggregate.PairMoments.COUNT;
import static io.coppice.postgres.function.aggregate.PairMoments.X;
import static io.coppice.postgres.function.aggregate.PairMoments.XX;
import static io.coppice.postgres.function.aggregate.PairMoments.XY;
import static io.coppice.postgres.function.aggregate.PairMoments.Y;
import static io.coppice.postgres.function.aggregate.PairMoments.YY;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.function.number.NumericMath;
import io.coppice.postgres.routine.AggregateSite;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericType;
import io.coppice.sql.dialect.Operand;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;

/// Variances, correlation and regression.
final class Spreads {
    /// A statistic from a group's [PairMoments], of which there is at least one pair.
    private interface Formula {
        OptionalDouble of(double[] moments);
    }

    private Spreads() {}

    static List<Routine> all() {
        List<Routine> routines = new ArrayList<>();
        for (String name :
                List.of("var_pop", "var_samp", "variance", "stddev_pop", "stddev_samp", "stddev")) {
            boolean sample = !name.endsWith("_pop");
            boolean root = name.startsWith("stddev");
            String summary =
                    "The "
                            + (root ? "standard deviation" : "variance")
                            + " of a "
                            + (sample ? "sample." : "population.");
            for (String type : List.of("int2", "int4", "int8", "numeric")) {
                routines.add(
                        routine(name + "(" + type + ") numeric")
                                .is(summary)
                                .gathers(call -> exactSpread(call, sample, root)));
            }
            Formula formula =
                    moments ->
                            unless(
                                    sample && moments[COUNT] < 2,
                                    Math.pow(
                                            moments[XX] / (moments[COUNT] - (sample ? 1 : 0)),
                                            root ? 0.5 : 1));
            routines.add(finisher(name, formula));
            for (String type : List.of("float4", "float8")) {
                routines.add(
                        routine(name + "(" + type + ") float8")
                                .is(summary)
                                .gathers(call -> finished(call, name)));
            }
        }
        pairs(
                routines,
                "corr",
                "The correlation.",
                moments ->
                        unless(
                                moments[XX] == 0 || moments[YY] == 0,
                                moments[XY] / Math.sqrt(moments[XX] * moments[YY])));
        pairs(
                routines,
                "covar_pop",
                "The covariance of a population.",
                moments -> OptionalDouble.of(moments[XY] / moments[COUNT]));
        pairs(
                routines,
                "covar_samp",
                "The covariance of a sample.",
                moments -> unless(moments[COUNT] < 2, moments[XY] / (moments[COUNT] - 1)));
        pairs(
                routines,
                "regr_avgx",
                "The mean of the second values.",
                moments -> OptionalDouble.of(moments[X] / moments[COUNT]));
        pairs(
                routines,
                "regr_avgy",
                "The mean of the first values.",
                moments -> OptionalDouble.of(moments[Y] / moments[COUNT]));
        pairs(
                routines,
                "regr_slope",
                "The slope of the best line for y over x.",
                moments -> unless(moments[XX] == 0, moments[XY] / moments[XX]));
        pairs(
                routines,
                "regr_intercept",
                "Where the best line for y over x meets x = 0.",
                moments ->
                        unless(
                                moments[XX] == 0,
                                (moments[Y] - moments[X] * moments[XY] / moments[XX])
                                        / moments[COUNT]));
        pairs(
                routines,
                "regr_r2",
                "The square of the correlation.",
                moments ->
                        unless(
                                moments[XX] == 0,
                                moments[YY] == 0
                                        ? 1
                                        : moments[XY] * moments[XY] / (moments[XX] * moments[YY])));
        pairs(
                routines,
                "regr_sxx",
                "The sum of the squared distances of x from its mean.",
                moments -> OptionalDouble.of(moments[XX]));
        pairs(
                routines,
                "regr_syy",
                "The sum of the squared distances of y from its mean.",
                moments -> OptionalDouble.of(moments[YY]));
        pairs(
                routines,
                "regr_sxy",
                "The sum of the products of both distances.",
                moments -> OptionalDouble.of(moments[XY]));
        routines.add(
                routine("regr_count(float8, float8) int8")
                        .is("The number of pairs without a NULL.")
                        .gathers(call ->
                                call.engine(
                                        "tupleElement",
                                        moments(call),
                                        Literal.of(DataType.INT32, COUNT + 1))));
        routines.add(
                routine("_spread(int8, numeric, numeric, bool, bool) numeric")
                        .is("A variance or its root, from a count, a sum and a sum of squares.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        Row.computes(
                                                        call,
                                                        NumericType.ANY.withNullable(true),
                                                        Spreads::spread)
                                                .unbounded()));
        return routines;
    }

    private static OptionalDouble unless(boolean undefined, double value) {
        return undefined ? OptionalDouble.empty() : OptionalDouble.of(value);
    }

    private static void pairs(
            List<Routine> routines, String name, String summary, Formula formula) {
        routines.add(finisher(name, formula));
        routines.add(
                routine(name + "(float8, float8) float8")
                        .is(summary)
                        .gathers(call -> finished(call, name)));
    }

    private static Expression moments(AggregateSite call) {
        return call.of(Accumulators.MOMENTS, call.argument(0), call.arguments().getLast());
    }

    private static Expression finished(AggregateSite call, String name) {
        return Routine.call(call.environment(), "_" + name + "(record)", moments(call));
    }

    private static Routine finisher(String name, Formula formula) {
        return routine("_" + name + "(record) float8")
                .is("The statistic of some moments.")
                .binds(
                        FEW_VALUES,
                        call ->
                                Row.computes(
                                                call,
                                                DataType.FLOAT64.withNullable(true),
                                                (row, out) -> {
                                                    double[] moments =
                                                            ((TupleVector) row.vector(0))
                                                                    .fields().stream()
                                                                            .mapToDouble(part ->
                                                                                    ((DoubleVector)
                                                                                                    part)
                                                                                            .values()[
                                                                                            row
                                                                                                    .index(
                                                                                                            0)])
                                                                            .toArray();
                                                    (moments[COUNT] == 0
                                                                    ? OptionalDouble.empty()
                                                                    : formula.of(moments))
                                                            .ifPresentOrElse(
                                                                    out::appendDouble,
                                                                    out::appendNull);
                                                })
                                        .unbounded());
    }

    /// Whether 38 digits hold the sum of ten billion squares.
    private static boolean isShort(DataType type) {
        return type.isDecimal()
                ? type.precision() <= 14
                : type.isInteger() && type.bits() <= Integer.SIZE;
    }

    private static Expression exactSpread(AggregateSite call, boolean sample, boolean root) {
        Expression value = call.typing().cast(Operand.of(call.argument(0)), NumericType.ANY);
        Expression square = call.call("*", value, value);
        // With DISTINCT, the squares of a value and its negative are both needed.
        Expression squares =
                !call.written().distinct()
                        ? AggregateRoutines.exactSum(
                                call,
                                square.type().precision() > 28 && !isShort(call.argument(0).type())
                                        ? Routine.call(
                                                call.environment(), "trim_scale(numeric)", square)
                                        : square)
                        : call.call(
                                "-",
                                AggregateRoutines.exactSum(
                                        call,
                                        call.call(
                                                "*",
                                                value,
                                                call.call(
                                                        "greatest",
                                                        value,
                                                        Literal.of(DataType.INT32, 0)))),
                                AggregateRoutines.exactSum(
                                        call,
                                        call.call(
                                                "*",
                                                value,
                                                call.call(
                                                        "-",
                                                        call.call(
                                                                "least",
                                                                value,
                                                                Literal.of(DataType.INT32, 0))))));
        return Routine.call(
                call.environment(),
                "_spread(int8,numeric,numeric,bool,bool)",
                call.count(call.argument(0)),
                AggregateRoutines.exactSum(call, value),
                squares,
                Literal.of(sample),
                Literal.of(root));
    }

    private static void spread(Row row, VectorBuilder out) {
        long count = row.integer(0);
        long freedom = count - (row.truth(3) ? 1 : 0);
        Numeric sum = row.numeric(1);
        if (freedom < 1) {
            out.appendNull();
        } else if (!sum.isFinite()) {
            row.append(sum.setSpecial(Double.NaN), out);
        } else {
            Numeric spread =
                    row.numeric(2).multiply(row.numeric(0)).add(sum.multiply(sum).negate());
            if (spread.signum() > 0) {
                spread.divide(row.numeric(0).multiply(new Numeric().set(freedom, 0)));
            } else {
                spread.set(0, 0);
            }
            row.append(row.truth(4) ? NumericMath.root(spread, spread.scale()) : spread, out);
        }
    }
}
