package io.coppice.postgres.function.time;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.postgres.routine.Routine.routine;
import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Range;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.type.DataType;
import io.coppice.core.type.IntervalUnit;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.type.OwnType;
import io.coppice.postgres.type.SpanType;
import java.util.ArrayList;
import java.util.List;

/// The arithmetic of intervals, and the key by which they are compared.
final class IntervalRoutines {
    static final String FROM_ENGINE = "_interval(any)";

    /// The microseconds of an interval, with 30 days to a month and 24 hours to a day.
    static final DataType SPAN = DataType.decimal(DataType.MAX_PRECISION, 0);

    /// An interval from two others, or from one and the bits of a number.
    private interface Operation {
        Interval apply(Interval value, long high, long low);
    }

    private IntervalRoutines() {}

    static List<Routine> all() {
        String sum = "The sum or difference of months, of days and of time.";
        String scaled =
                "A multiple or a part. Fractions of months and days spill into smaller units.";
        List<Routine> routines =
                new ArrayList<>(
                        List.of(
                                routine("_span(interval) numeric")
                                        .is("What an interval's order goes by.")
                                        .binds(PIECEWISE, IntervalRoutines::span),
                                routine("_interval(any) interval")
                                        .is("One of ClickHouse's intervals as PostgreSQL's.")
                                        .binds(
                                                FEW_VALUES,
                                                call -> {
                                                    IntervalUnit unit =
                                                            requireNonNull(call.type(0).unit());
                                                    return Rowwise.bind(
                                                            call,
                                                            SpanType.ANY,
                                                            () ->
                                                                    (row, out) ->
                                                                            SpanType.append(
                                                                                    Interval
                                                                                            .counting(
                                                                                                    row
                                                                                                            .integer(
                                                                                                                    0),
                                                                                                    unit),
                                                                                    out));
                                                }),
                                operation(
                                        "+(interval, interval)",
                                        sum,
                                        (value, high, low) ->
                                                value.plus(Interval.unpacked(high, low))),
                                operation(
                                        "-(interval, interval)",
                                        sum,
                                        (value, high, low) ->
                                                value.minus(Interval.unpacked(high, low))),
                                operation(
                                        "-(interval)",
                                        "The opposite.",
                                        (value, _, _) -> value.negated()),
                                operation(
                                        "/(interval, float8)",
                                        scaled,
                                        (value, _, bits) ->
                                                value.dividedBy(Double.longBitsToDouble(bits))),
                                operation(
                                        "justify_hours(interval)",
                                        "With each 24 hours as a day.",
                                        (value, _, _) -> value.justifiedHours()),
                                operation(
                                        "justify_days(interval)",
                                        "With each 30 days as a month.",
                                        (value, _, _) -> value.justifiedDays()),
                                operation(
                                        "justify_interval(interval)",
                                        "With both, and one sign.",
                                        (value, _, _) -> value.justified()),
                                Rowwise.rowwise(
                                        "make_interval(years int4 = 0, months int4 = 0, weeks int4 = 0, days int4 = 0, hours int4 = 0, mins int4 = 0, secs float8 = 0) interval",
                                        "The interval of some parts.",
                                        (row, out) ->
                                                SpanType.append(
                                                        Interval.of(
                                                                12 * row.integer(0)
                                                                        + row.integer(1),
                                                                7 * row.integer(2) + row.integer(3),
                                                                Interval.sum(
                                                                        row.integer(4) * Times.HOUR
                                                                                + row.integer(5)
                                                                                        * Times
                                                                                                .MINUTE,
                                                                        Interval.whole(
                                                                                Math.rint(
                                                                                        row.real(6)
                                                                                                * Times
                                                                                                        .SECOND)))),
                                                        out))));
        TimeArithmetic.commuting(
                routines,
                operation(
                        "*(interval, float8)",
                        scaled,
                        (value, _, bits) -> value.times(Double.longBitsToDouble(bits))));
        return routines;
    }

    static Interval at(Row row, int argument) {
        return SpanType.at(row.vector(argument), row.index(argument));
    }

    static Interval finite(Row row, int argument) {
        Interval value = at(row, argument);
        if (!value.isFinite()) {
            throw new CoppiceException(
                    ErrorCode.DATETIME_OVERFLOW, "The interval must be finite here");
        }
        return value;
    }

    private static Routine operation(String signature, String summary, Operation operation) {
        return routine(signature + " interval")
                .is(summary)
                .binds(
                        FEW_VALUES,
                        call -> {
                            boolean byFloat = call.count() == 2 && call.type(1).isFloat();
                            return call.returns(SpanType.ANY)
                                    .mayThrow(true)
                                    .costs(10)
                                    .computes((arguments, rows, scratch) -> {
                                        WideVector values = arguments[0].asWide(scratch);
                                        Vector last = arguments[arguments.length - 1];
                                        WideVector others = byFloat ? values : last.asWide(scratch);
                                        double[] factors = byFloat ? last.doubles(scratch) : null;
                                        long[] high = scratch.longs(rows);
                                        long[] low =
                                                RowKernels.longs(
                                                                rows,
                                                                scratch,
                                                                row -> {
                                                                    Interval result =
                                                                            operation.apply(
                                                                                    SpanType.at(
                                                                                            values,
                                                                                            row),
                                                                                    others.high()[
                                                                                            row],
                                                                                    factors == null
                                                                                            ? others.low()[
                                                                                                    row]
                                                                                            : Double
                                                                                                    .doubleToRawLongBits(
                                                                                                            factors[
                                                                                                                    row]));
                                                                    high[row] = result.high();
                                                                    return result.micros();
                                                                })
                                                        .values();
                                        return new WideVector(high, low, rows);
                                    })
                                    .unbounded();
                        });
    }

    static long spanLow(Interval value) {
        return ((long) value.months() * Interval.MONTH_DAYS + value.days()) * Times.DAY
                + value.micros();
    }

    static long spanHigh(Interval value) {
        long days = (long) value.months() * Interval.MONTH_DAYS + value.days();
        return Math.multiplyHigh(days, Times.DAY)
                + (value.micros() >> 63)
                + RowKernels.below(spanLow(value), days * Times.DAY);
    }

    /// The span of a difference follows its timestamps, and so can skip data by them.
    private static Expression span(CallSite call) {
        if (call.argument(0) instanceof Call difference
                && difference.name().startsWith(OwnType.PREFIX + "-(timestamp")
                && difference.arguments().getLast().type().isDateTime()) {
            return Routine.call(
                    call.environment(),
                    "_elapsed(any,any)",
                    difference.arguments().getFirst(),
                    difference.arguments().getLast());
        }
        Kernel kernel =
                (arguments, rows, scratch) -> {
                    WideVector values = arguments[0].asWide(scratch);
                    long[] high = scratch.longs(rows);
                    long[] low = scratch.longs(rows);
                    for (int row = 0; row < rows; row++) {
                        Interval value = SpanType.at(values, row);
                        high[row] = spanHigh(value);
                        low[row] = spanLow(value);
                    }
                    return new WideVector(high, low, rows);
                };
        // Stored intervals order as their spans only while nothing but their time differs, in one
        // sign.
        return call.returns(SPAN)
                .computes(kernel)
                .costs(2)
                .bounds(
                        Rules.when(
                                arguments ->
                                        arguments[0].range() instanceof Range.Wides ends
                                                && ends.minHigh() == ends.maxHigh()
                                                && (ends.minLow() ^ ends.maxLow()) >= 0,
                                Rules.monotonic(kernel, SPAN)));
    }
}
