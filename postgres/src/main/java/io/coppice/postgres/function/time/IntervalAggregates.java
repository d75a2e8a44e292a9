package io.coppice.postgres.function.time;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.AggregateSite;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.type.SpanType;
import io.coppice.sql.plan.SortKey;
import java.util.List;
import java.util.stream.IntStream;

/// The sums, means and percentiles of intervals.
final class IntervalAggregates {
    /// What a sum adds up: the months, the days, the upper and the lower half of the microseconds,
    /// and a count of infinities, which has the negative ones in its upper half.
    private static final int PARTS = 5;

    private IntervalAggregates() {}

    static List<Routine> all() {
        String continuous = "The value at a fraction of the order, between two values if need be.";
        return List.of(
                routine("sum(interval) interval").is("The sum.").gathers(IntervalAggregates::sum),
                routine("avg(interval) interval")
                        .is("The mean.")
                        .gathers(call ->
                                call.call(
                                        "/",
                                        sum(call),
                                        call.call(
                                                "nullif",
                                                call.count(call.argument(0)),
                                                Literal.of(DataType.INT64, 0)))),
                routine("percentile_cont(float8, interval) interval")
                        .is(continuous)
                        .gathersWithinGroup(IntervalAggregates::percentiles),
                routine("percentile_cont(float8[], interval) interval[]")
                        .is(continuous)
                        .gathersWithinGroup(IntervalAggregates::percentiles),
                routine("_interval_part(any, int4) int8")
                        .is("One of the parts in which intervals are added up.")
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    int part = (int) call.constantLong(1, 0);
                                    return call.returns(DataType.INT64)
                                            .costs(2)
                                            .computes((arguments, rows, scratch) -> {
                                                Vector values = arguments[0].flat(scratch);
                                                return RowKernels.longs(
                                                        rows,
                                                        scratch,
                                                        row ->
                                                                part(
                                                                        SpanType.at(values, row),
                                                                        part));
                                            })
                                            .unbounded();
                                }),
                Rowwise.rowwise(
                        "_interval_of_parts(any, any, any, any, any) interval",
                        "The interval of the sums of its parts.",
                        (row, out) -> {
                            long infinities = row.integer(4);
                            SpanType.append(
                                    infinities == 0
                                            ? Interval.of(
                                                    row.integer(0),
                                                    row.integer(1),
                                                    Interval.sum(
                                                            Interval.product(
                                                                    row.integer(2)
                                                                            + (row.integer(3)
                                                                                    >>> 32),
                                                                    1L << 32),
                                                            row.integer(3) & 0xFFFF_FFFFL))
                                            : ((int) infinities == 0
                                                            ? Interval.ZERO
                                                            : Interval.INFINITY)
                                                    .plus(
                                                            infinities >> 32 == 0
                                                                    ? Interval.ZERO
                                                                    : Interval.MINUS_INFINITY),
                                    out);
                        }),
                Rowwise.rowwiseOrNull(
                        "_interval_total(any) interval",
                        "The sum of an array of intervals.",
                        (row, out) ->
                                values(row).stream()
                                        .reduce(Interval::plus)
                                        .ifPresentOrElse(
                                                sum -> SpanType.append(sum, out), out::appendNull)),
                routine("_interval_percentiles(any, any) any")
                        .is("The values of a sorted array at one fraction or at an array of them.")
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    DataType single = SpanType.ANY.withNullable(true);
                                    return Rowwise.bind(
                                            call,
                                            call.type(1).kind() == Kind.ARRAY
                                                    ? DataType.array(single).withNullable(true)
                                                    : single,
                                            () -> IntervalAggregates::percentiles);
                                }));
    }

    private static long part(Interval value, int part) {
        if (!value.isFinite()) {
            return part < PARTS - 1 ? 0 : value.months() > 0 ? 1 : 1L << 32;
        }
        return switch (part) {
            case 0 -> value.months();
            case 1 -> value.days();
            case 2 -> value.micros() >> 32;
            case 3 -> value.micros() & 0xFFFF_FFFFL;
            default -> 0;
        };
    }

    private static Expression sum(AggregateSite call) {
        if (call.written().distinct()) {
            return Routine.call(
                    call.environment(), "_interval_total(any)", call.collected(call.argument(0)));
        }
        return Routine.call(
                call.environment(),
                "_interval_of_parts(any,any,any,any,any)",
                IntStream.range(0, PARTS)
                        .mapToObj(part ->
                                call.of(
                                        "sum",
                                        Routine.call(
                                                call.environment(),
                                                "_interval_part(any,int4)",
                                                call.argument(0),
                                                Literal.of(DataType.INT32, part))))
                        .toArray(Expression[]::new));
    }

    private static Expression percentiles(AggregateSite call) {
        SortKey order =
                new SortKey(
                        call.argument(1), call.written().order().getFirst().descending(), false);
        return Routine.call(
                call.environment(),
                "_interval_percentiles(any,any)",
                call.sorted(call.argument(1), List.of(order)),
                call.argument(0));
    }

    /// The elements of the first argument that are not NULL.
    private static List<Interval> values(Row row) {
        Vector elements = row.elements(0);
        return IntStream.range(row.start(0), row.end(0))
                .filter(i -> !elements.isNull(i))
                .mapToObj(i -> SpanType.at(elements, i))
                .toList();
    }

    private static void percentiles(Row row, VectorBuilder out) {
        List<Interval> values = values(row);
        if (row.type(1).kind() != Kind.ARRAY) {
            percentile(values, row.real(1), out);
        } else if (values.isEmpty()) {
            out.appendNull();
        } else {
            DoubleVector fractions = (DoubleVector) row.elements(1);
            for (int i = row.start(1); i < row.end(1); i++) {
                percentile(
                        fractions.isNull(i) ? List.of() : values,
                        fractions.isNull(i) ? 0 : fractions.values()[i],
                        out.child(0));
            }
            out.endRow();
        }
    }

    private static void percentile(List<Interval> values, double fraction, VectorBuilder out) {
        if (!(fraction >= 0 && fraction <= 1)) {
            throw new CoppiceException(
                    ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                    "A percentile must be between 0 and 1");
        }
        if (values.isEmpty()) {
            out.appendNull();
            return;
        }
        double place = fraction * (values.size() - 1);
        int rank = (int) place;
        Interval below = values.get(rank);
        SpanType.append(
                place > rank
                        ? values.get(rank + 1).minus(below).times(place - rank).plus(below)
                        : below,
                out);
    }
}
