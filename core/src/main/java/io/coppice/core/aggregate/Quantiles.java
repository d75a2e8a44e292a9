package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// ClickHouse's other kinds of quantile. They differ in the rank that a level means. Where
/// ClickHouse estimates, these are as exact as `quantile` is, or wholly exact.
final class Quantiles {
    private static final int LONGEST_TIMING = 30_000;

    /// Up to these counts, without weights and with them, ClickHouse's timings round a rank down.
    private static final int FEW_TIMINGS = 5670;

    private static final int FEW_WEIGHTED_TIMINGS = 31;

    /// Appends the quantile of a tally that is sorted, and not empty.
    private interface Rule {
        void append(GroupRows tally, double level, VectorBuilder out);
    }

    private Quantiles() {}

    static List<AggregateFunction> all() {
        List<AggregateFunction> all = new ArrayList<>();
        declare(
                all,
                "Deterministic",
                2,
                "as `quantile`, whose answer depends only on the values anyway",
                (call, levels) -> QuantileSketches.of(call, levels.get()));
        declare(
                all,
                "TDigest",
                1,
                "the value at the nearest rank, as Float32",
                (call, levels) -> QuantileSketches.of(call, levels.get(), DataType.FLOAT32));
        declare(
                all,
                "GK",
                1,
                "the value at the nearest rank; the first parameter is an accuracy",
                (call, levels) -> {
                    double _ = call.requiredParameter("an accuracy", 1, Double.MAX_VALUE);
                    return QuantileSketches.of(call, levels.get(), call.first());
                });
        declare(
                all,
                "DD",
                1,
                "the value at the nearest rank; the first parameter is a relative accuracy",
                (call, levels) -> {
                    double _ = call.requiredParameter("a relative accuracy", 0, 1);
                    return QuantileSketches.of(call, levels.get(), DataType.FLOAT64);
                });
        ranked(
                all,
                "ExactLow",
                1,
                "as `quantileExact`, with the lower of two middle values",
                (level, count) -> level == 0.5 ? (count - 1) / 2 : floor(level, count));
        ranked(
                all,
                "ExactHigh",
                1,
                "as `quantileExact`, with the higher of two middle values",
                Quantiles::floor);
        ranked(
                all,
                "ExactWeighted",
                2,
                "the first value whose weights reach the level",
                Quantiles::ceiling);
        between(
                all,
                "ExactInclusive",
                1,
                "interpolated, as Excel's PERCENTILE.INC",
                (level, count) -> level * (count - 1));
        between(
                all,
                "ExactExclusive",
                1,
                "interpolated, as Excel's PERCENTILE.EXC",
                (level, count) -> level * (count + 1) - 1);
        between(
                all,
                "ExactWeightedInterpolated",
                2,
                "interpolated, with each value as often as its weight",
                (level, count) -> level * (count - 1));
        declare(
                all,
                "InterpolatedWeighted",
                2,
                "interpolated between the middles of the values' weights",
                (call, levels) ->
                        tallied(
                                call,
                                levels.get(),
                                null,
                                call.numberOrTime(),
                                Quantiles::betweenMiddles));
        declare(
                all,
                "TDigestWeighted",
                2,
                "the first value whose weights reach the level, as Float32",
                (call, levels) ->
                        tallied(
                                call,
                                levels.get(),
                                call.first().isInteger() || call.first().isFloat()
                                        ? value -> (float) value
                                        : null,
                                call.first().isInteger() || call.first().isFloat()
                                        ? DataType.FLOAT32
                                        : call.numberOrTime(),
                                at(Quantiles::ceiling)));
        for (int arguments = 1; arguments <= 2; arguments++) {
            String suffix = arguments == 1 ? "" : "Weighted";
            long few = arguments == 1 ? FEW_TIMINGS : FEW_WEIGHTED_TIMINGS;
            declare(
                    all,
                    "Timing" + suffix,
                    arguments,
                    "of whole numbers from 0 to 30,000, as Float32",
                    (call, levels) ->
                            tallied(
                                    call,
                                    levels.get(),
                                    value ->
                                            value < 0
                                                    ? Double.NaN
                                                    : Math.min(Math.floor(value), LONGEST_TIMING),
                                    DataType.FLOAT32,
                                    at((level, count) ->
                                            count <= few
                                                    ? floor(level, count)
                                                    : ceiling(level, count))));
            declare(
                    all,
                    "BFloat16" + suffix,
                    arguments,
                    "of the values cut to 8 significant bits",
                    (call, levels) ->
                            tallied(
                                    call,
                                    levels.get(),
                                    value ->
                                            Float.intBitsToFloat(
                                                    Float.floatToIntBits((float) value)
                                                            & 0xFFFF_0000),
                                    DataType.FLOAT64,
                                    at(Quantiles::ceiling)));
        }
        all.add(
                AggregateFunction.aggregate(
                        "histogram",
                        1,
                        1,
                        "`histogram(n)(x)`: at most n bins that follow the values, each as its bounds and its height.",
                        Bins::of));
        return all;
    }

    private static void declare(
            List<AggregateFunction> all,
            String kind,
            int arguments,
            String meaning,
            BiFunction<AggregateCallSite, Supplier<Levels>, Recipe> binder) {
        all.add(
                AggregateFunction.aggregate(
                        "quantile" + kind + " median" + kind,
                        arguments,
                        arguments,
                        "A quantile: " + meaning + ".",
                        call -> binder.apply(call, () -> Levels.one(call))));
        all.add(
                AggregateFunction.aggregate(
                        "quantiles" + kind,
                        arguments,
                        arguments,
                        "An array of quantiles: " + meaning + ".",
                        call -> binder.apply(call, () -> Levels.several(call))));
    }

    private interface Rank {
        long of(double level, long count);
    }

    private static long floor(double level, long count) {
        return Math.min((long) (level * (double) count), count - 1);
    }

    private static long ceiling(double level, long count) {
        return Math.max(0, (long) Math.ceil(level * (double) count) - 1);
    }

    private static void ranked(
            List<AggregateFunction> all, String kind, int arguments, String meaning, Rank rank) {
        declare(
                all,
                kind,
                arguments,
                meaning,
                (call, levels) -> tallied(call, levels.get(), null, call.numberOrTime(), at(rank)));
    }

    private static Rule at(Rank rank) {
        return (tally, level, out) ->
                tally.copy(0, rowAt(tally, rank.of(level, tally.totalWeight())), out);
    }

    private static int rowAt(GroupRows tally, long rank) {
        int row = 0;
        for (long left = rank - tally.weight(0);
                left >= 0 && row < tally.size() - 1;
                left -= tally.weight(row)) {
            row++;
        }
        return row;
    }

    private static void between(
            List<AggregateFunction> all,
            String kind,
            int arguments,
            String meaning,
            DoubleBinaryOperator place) {
        declare(
                all,
                kind,
                arguments,
                meaning,
                (call, levels) ->
                        tallied(
                                call,
                                levels.get(),
                                null,
                                arguments == 2
                                                && !call.numberOrTime().isInteger()
                                                && !call.first().isFloat()
                                        ? call.first()
                                        : DataType.FLOAT64,
                                (tally, level, out) -> {
                                    double at =
                                            Math.max(
                                                    0,
                                                    place.applyAsDouble(
                                                            level, (double) tally.totalWeight()));
                                    double lower = tally.real(0, rowAt(tally, (long) at));
                                    append(
                                            at % 1 == 0
                                                    ? lower
                                                    : lower
                                                            + at
                                                                    % 1
                                                                    * (tally.real(
                                                                                    0,
                                                                                    rowAt(
                                                                                            tally,
                                                                                            (long)
                                                                                                            at
                                                                                                    + 1))
                                                                            - lower),
                                            out);
                                }));
    }

    private static void betweenMiddles(GroupRows tally, double level, VectorBuilder out) {
        double wanted = level * (double) tally.totalWeight();
        double middle = (double) tally.weight(0) / 2;
        for (int row = 1; row < tally.size() && wanted > middle; row++) {
            double next = middle + (double) (tally.weight(row - 1) + tally.weight(row)) / 2;
            if (wanted < next) {
                append(
                        tally.real(0, row - 1)
                                + (wanted - middle)
                                        / (next - middle)
                                        * (tally.real(0, row) - tally.real(0, row - 1)),
                        out);
                return;
            }
            middle = next;
            if (wanted == next || row == tally.size() - 1) {
                tally.copy(0, row, out);
                return;
            }
        }
        tally.copy(0, 0, out);
    }

    /// Appends a number in the builder's type, whose digits it need not fill.
    static void append(double value, VectorBuilder out) {
        DataType type = out.type();
        if (type.isFloat()) {
            out.appendDouble(type.kind() == Kind.FLOAT32 ? (float) value : value);
            return;
        }
        GroupRows.appendExact(
                BigDecimal.valueOf(value).scaleByPowerOfTen(type.scale()).toBigInteger(), out);
    }

    /// The values of a batch as floats, after a change that gives NaN for those to leave out.
    static Vector floats(
            DataType type, Vector values, DoubleUnaryOperator change, Scratch scratch) {
        double[] given = AsFloats.of(type, values, scratch);
        double[] changed = scratch.doubles(values.size());
        long[] kept = scratch.clearBits(values.size());
        for (int i = 0; i < values.size(); i++) {
            changed[i] = Double.isNaN(given[i]) ? Double.NaN : change.applyAsDouble(given[i]);
            kept[i >>> 6] |= (Double.isNaN(changed[i]) ? 0L : 1L) << i;
        }
        return new DoubleVector(changed, values.size()).withValidity(kept, scratch);
    }

    /// @param rounding what becomes of a value before it is counted, if it is not counted as it is
    private static Recipe tallied(
            AggregateCallSite call,
            Levels levels,
            @Nullable DoubleUnaryOperator rounding,
            DataType result,
            Rule rule) {
        DataType type = call.numberOrTime();
        boolean weighted = call.arguments().size() == 2;
        call.check(
                !weighted || call.arguments().getLast().isInteger(),
                "a whole number as its weight");
        DoubleUnaryOperator change =
                rounding != null
                        ? rounding
                        : type.isFloat() ? DoubleUnaryOperator.identity() : null;
        return GroupRows.tallied(
                List.of(rounding != null ? DataType.FLOAT64 : type),
                (arguments, _, scratch) ->
                        States.joined(
                                List.of(
                                        change == null
                                                ? arguments[0]
                                                : floats(type, arguments[0], change, scratch)),
                                List.of(arguments).subList(1, arguments.length)),
                weighted,
                1,
                levels.resultType(result),
                (tally, out) -> {
                    VectorBuilder each = levels.listed() ? out.child(0) : out;
                    for (double level : levels.values()) {
                        if (tally.totalWeight() == 0) {
                            Levels.appendNothing(each);
                        } else {
                            rule.append(tally, level, each);
                        }
                    }
                    if (levels.listed()) {
                        out.endRow();
                    }
                });
    }
}
