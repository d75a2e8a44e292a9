package io.coppice.postgres.function.number;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.NO_RULE;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// All routines of numbers, with those that make buckets, series and random values.
public final class NumberRoutines {
    /// The most rows that one call of a function gives at once.
    public static final int MOST_ROWS = 1 << 27;

    private NumberRoutines() {}

    public static List<Routine> all() {
        return Stream.of(
                        IntegerRoutines.all(),
                        FloatRoutines.all(),
                        NumericRoutines.all(),
                        NumericMath.all(),
                        NumberCasts.all(),
                        own())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Routine> own() {
        String bucket =
                "The number of the value's bucket, of so many equal ones from the second argument to the third.";
        String series = "The numbers from the first to the second, by a step.";
        String between = "A random number from the first to the second.";
        return List.of(
                routine("width_bucket(float8, float8, float8, int4) int4")
                        .is(bucket)
                        .binds(
                                MONOTONIC,
                                call ->
                                        buckets(
                                                call,
                                                (row, out) ->
                                                        out.appendLong(
                                                                bucket(
                                                                        row.real(0),
                                                                        row.real(1),
                                                                        row.real(2),
                                                                        row.integer(3))))),
                routine("width_bucket(numeric, numeric, numeric, int4) int4")
                        .is(bucket)
                        .binds(
                                MONOTONIC,
                                call ->
                                        buckets(
                                                call,
                                                (row, out) ->
                                                        out.appendLong(
                                                                bucket(
                                                                        row.numeric(0),
                                                                        row.numeric(1),
                                                                        row.numeric(2),
                                                                        row.integer(3))))),
                routine("generate_series(int4, int4, int4 = 1) setof int4")
                        .is(series)
                        .binds(FEW_VALUES, NumberRoutines::integerSeries),
                routine("generate_series(int8, int8, int8 = 1) setof int8")
                        .is(series)
                        .binds(FEW_VALUES, NumberRoutines::integerSeries),
                routine("generate_series(numeric, numeric, numeric = 1) setof numeric")
                        .is(series)
                        .binds(FEW_VALUES, NumberRoutines::numericSeries),
                routine("random() float8")
                        .is("A random number from 0 to below 1.")
                        .binds(
                                NO_RULE,
                                call ->
                                        call.returns(DataType.FLOAT64)
                                                .computes((_, rows, scratch) ->
                                                        RowKernels.doubles(
                                                                rows,
                                                                scratch,
                                                                _ ->
                                                                        ThreadLocalRandom.current()
                                                                                .nextDouble()))
                                                .unbounded()),
                routine("random(min int4, max int4) int4")
                        .is(between)
                        .binds(NO_RULE, NumberRoutines::randomBetween),
                routine("random(min int8, max int8) int8")
                        .is(between)
                        .binds(NO_RULE, NumberRoutines::randomBetween),
                routine("random(min numeric, max numeric) numeric")
                        .is(between)
                        .binds(NO_RULE, NumberRoutines::randomBetween),
                routine("random_normal(mean float8 = 0, stddev float8 = 1) float8")
                        .is("A random number of a normal distribution.")
                        .binds(
                                NO_RULE,
                                call ->
                                        Row.computes(
                                                        call,
                                                        DataType.FLOAT64,
                                                        (row, out) ->
                                                                out.appendDouble(
                                                                        row.real(0)
                                                                                + row.real(1)
                                                                                        * ThreadLocalRandom
                                                                                                .current()
                                                                                                .nextGaussian()))
                                                .unbounded()));
    }

    private static Expression buckets(CallSite call, Row.Function function) {
        Kernel kernel = Row.kernel(call, DataType.INT32, () -> function);
        boolean fixed = IntStream.range(1, 4).allMatch(i -> call.constant(i) != null);
        return call.returns(DataType.INT32)
                .computes(kernel)
                .mayThrow(true)
                .costs(15)
                .bounds(
                        fixed
                                ? NumericBounds.monotonic(call, kernel, DataType.INT32)
                                : BoundsRule.UNKNOWN);
    }

    private static void checkBuckets(boolean valid, long count) {
        if (!valid || count <= 0) {
            throw new CoppiceException(
                    ErrorCode.INVALID_BUCKETS,
                    "width_bucket needs a value that is not NaN, two finite bounds that differ, and a count above zero");
        }
    }

    private static long beyond(long count) {
        if (count == Integer.MAX_VALUE) {
            throw IntegerRoutines.outOfRange(DataType.INT32);
        }
        return count + 1;
    }

    private static long bucket(double value, double low, double high, long count) {
        checkBuckets(
                !Double.isNaN(value)
                        && Double.isFinite(low)
                        && Double.isFinite(high)
                        && low != high,
                count);
        if (low > high) {
            return bucket(-value, -low, -high, count);
        }
        double share =
                Double.isFinite(high - low)
                        ? (value - low) / (high - low)
                        : (value / 2 - low / 2) / (high / 2 - low / 2);
        return value < low
                ? 0
                : value >= high
                        ? beyond(count)
                        : Math.min((long) ((double) count * share), count - 1) + 1;
    }

    private static long bucket(Numeric value, Numeric low, Numeric high, long count) {
        Numeric width = high.add(low.negate());
        checkBuckets(!value.isNaN() && width.isFinite() && width.signum() != 0, count);
        Numeric offset = value.add(low);
        if (offset.signum() * width.signum() < 0) {
            return 0;
        }
        int scale = Math.max(offset.scale(), width.scale());
        offset.round(scale, RoundingMode.DOWN).multiply(low.set(count, 0));
        width.round(scale, RoundingMode.DOWN);
        double place =
                offset.isSmall() && width.isSmall()
                        ? (double) Math.divideExact(offset.unscaled(), width.unscaled())
                        : Math.abs(offset.divide(width, 0, RoundingMode.DOWN).toDouble());
        return place >= count ? beyond(count) : (long) place + 1;
    }

    /// The number of values from a start to a stop, or a refusal.
    private static int length(
            BigDecimal start, BigDecimal stop, BigDecimal step, VectorBuilder out) {
        if (step.signum() == 0) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, "The step of generate_series cannot be zero");
        }
        BigDecimal steps = stop.subtract(start).divide(step, 0, RoundingMode.FLOOR);
        if (steps.compareTo(BigDecimal.valueOf(MOST_ROWS - out.size())) >= 0) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE_ARRAY_SIZE,
                    "Here generate_series gives at most "
                            + MOST_ROWS
                            + " rows. Call it in FROM, with constant integers");
        }
        return steps.signum() < 0 ? 0 : steps.intValue() + 1;
    }

    private static Expression integerSeries(CallSite call) {
        return Row.computes(
                        call,
                        DataType.array(call.type(0)),
                        (row, out) -> {
                            long start = row.integer(0);
                            long step = row.integer(2);
                            int length =
                                    length(
                                            BigDecimal.valueOf(start),
                                            BigDecimal.valueOf(row.integer(1)),
                                            BigDecimal.valueOf(step),
                                            out.child(0));
                            for (int i = 0; i < length; i++) {
                                out.child(0).appendLong(start + i * step);
                            }
                            out.endRow();
                        })
                .unbounded();
    }

    private static Expression numericSeries(CallSite call) {
        return Row.computes(
                        call,
                        DataType.array(NumericType.ANY),
                        (row, out) -> {
                            Numeric value = row.numeric(0);
                            Numeric step = row.numeric(2);
                            if (!value.isFinite()
                                    || !row.numeric(1).isFinite()
                                    || !step.isFinite()) {
                                throw new CoppiceException(
                                        ErrorCode.BAD_ARGUMENTS,
                                        "The arguments of generate_series must be finite");
                            }
                            for (int left =
                                            length(
                                                    value.exact(),
                                                    row.numeric(1).exact(),
                                                    step.exact(),
                                                    out.child(0));
                                    left > 0;
                                    left--) {
                                row.append(value, out.child(0));
                                value.add(step);
                            }
                            out.endRow();
                        })
                .unbounded();
    }

    private static Expression randomBetween(CallSite call) {
        DataType type = call.type(0).isInteger() ? call.type(0) : NumericType.ANY;
        return Row.computes(
                        call,
                        type,
                        (row, out) -> {
                            Numeric low = row.numeric(0);
                            Numeric span = row.numeric(1).add(new Numeric().set(low).negate());
                            if (!span.isFinite() || span.signum() < 0) {
                                throw new CoppiceException(
                                        ErrorCode.BAD_ARGUMENTS,
                                        "random needs finite bounds, the lower one first");
                            }
                            BigInteger most = span.exact().unscaledValue();
                            BigInteger drawn;
                            do {
                                drawn =
                                        new BigInteger(
                                                most.bitLength(), ThreadLocalRandom.current());
                            } while (drawn.compareTo(most) > 0);
                            low.add(span.set(new BigDecimal(drawn, span.scale())));
                            if (type.isInteger()) {
                                out.appendLong(low.exact().longValue());
                            } else {
                                row.append(low, out);
                            }
                        })
                .unbounded();
    }
}
