package io.coppice.postgres.function.aggregate;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.aggregate.Selection;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.type.Likeness;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.AggregateSite;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.type.PostgresType;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.plan.SortKey;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/// The aggregates with WITHIN GROUP. Each collects its group's values, and works on that array.
final class OrderedSets {
    private OrderedSets() {}

    static List<Routine> all() {
        String continuous =
                "The value at a fraction of the way through the rows, between the two nearest.";
        String discrete =
                "The first value that is at least a fraction of the way through the rows.";
        return List.of(
                routine("percentile_cont(float8, float8) float8")
                        .is(continuous)
                        .gathersWithinGroup(call -> percentiles(call, true)),
                routine("percentile_cont(float8[], float8) float8[]")
                        .is(continuous)
                        .gathersWithinGroup(call -> percentiles(call, true)),
                routine("percentile_disc(float8, anyelement) anyelement")
                        .is(discrete)
                        .gathersWithinGroup(call -> percentiles(call, false)),
                routine("percentile_disc(float8[], anyelement) anyarray")
                        .is(discrete)
                        .gathersWithinGroup(call -> percentiles(call, false)),
                routine("mode(anyelement) anyelement")
                        .is("The most frequent value, or the first of several.")
                        .gathersWithinGroup(call -> {
                            Expression values = sorted(call, call.argument(0));
                            return Routine.call(
                                    call.environment(),
                                    "_mode(any,any)",
                                    values,
                                    call.engine(Likeness.EQUALITY.function(), values));
                        }),
                routine("rank(variadic any) int8")
                        .is("The rank that a row with these values would have.")
                        .gathersWithinGroup(
                                call -> call.call("+", rowsBefore(call, false, false), one())),
                routine("dense_rank(variadic any) int8")
                        .is("The same without gaps.")
                        .gathersWithinGroup(
                                call -> call.call("+", rowsBefore(call, false, true), one())),
                routine("percent_rank(variadic any) float8")
                        .is("The share of the rows that would be before it.")
                        .gathersWithinGroup(call ->
                                call.engine(
                                        "divide",
                                        rowsBefore(call, false, false),
                                        call.engine("greatest", call.of("count"), one()))),
                routine("cume_dist(variadic any) float8")
                        .is("The share of the rows, with itself, that would be no later.")
                        .gathersWithinGroup(call ->
                                call.engine(
                                        "divide",
                                        call.engine("plus", rowsBefore(call, true, false), one()),
                                        call.engine("plus", call.of("count"), one()))),
                routine("_sorted(any, text, bool) any")
                        .is(
                                "The first fields of an array of records, in the order of the others, and perhaps without ties.")
                        .binds(FEW_VALUES, OrderedSets::sorted),
                routine("_percentiles(any, any, bool, int4) any")
                        .is("The values of an array at one fraction or at an array of them.")
                        .binds(FEW_VALUES, OrderedSets::percentiles),
                routine("_mode(any, any) any")
                        .is("The first element of the longest run of equal keys.")
                        .binds(FEW_VALUES, OrderedSets::mode));
    }

    private static Literal one() {
        return Literal.of(DataType.INT64, 1);
    }

    /// The values of the one key in their order, with the NULLs last.
    static Expression sorted(AggregateSite call, Expression value) {
        return call.sorted(
                value,
                List.of(new SortKey(value, call.written().order().getFirst().descending(), false)));
    }

    /// Each direction is a digit: 2 for descending, plus 1 for NULLs first.
    private static Expression sorted(CallSite call) {
        List<DataType> fields = call.type(0).element().elements();
        String directions = call.constantText(1);
        boolean distinct = call.constantLong(2, 0) != 0;
        List<SortOrder> orders =
                IntStream.range(0, directions.length())
                        .mapToObj(i ->
                                new SortOrder(
                                        fields.get(i + 1),
                                        directions.charAt(i) >= '2',
                                        directions.charAt(i) % 2 == 1))
                        .toList();
        return call.returns(DataType.array(fields.getFirst()))
                .costs(100)
                .computes((arguments, rows, scratch) -> {
                    ListVector lists = arguments[0].asList(scratch);
                    List<Vector> parts = lists.elements().asTuple(scratch).fields();
                    List<Vector> keys = parts.subList(1, parts.size());
                    int[] order = Sorter.sortWithin(lists.offsets(), rows, orders, keys, scratch);
                    int[] offsets = scratch.ints(rows + 1);
                    offsets[0] = 0;
                    int kept = 0;
                    for (int row = 0; row < rows; row++) {
                        for (int i = lists.offsets()[row]; i < lists.offsets()[row + 1]; i++) {
                            if (!distinct
                                    || kept == offsets[row]
                                    || SortOrder.compare(
                                                    orders, keys, order[kept - 1], keys, order[i])
                                            != 0) {
                                order[kept++] = order[i];
                            }
                        }
                        offsets[row + 1] = kept;
                    }
                    return new ListVector(
                            parts.getFirst().gather(order, kept, scratch), offsets, rows, null);
                })
                .unbounded();
    }

    /// Numbers and times need no sort: the wanted ones are selected.
    private static Expression percentiles(AggregateSite call, boolean interpolates) {
        Expression value = call.argument(1);
        boolean selects =
                value.type().isFloat()
                        || (value.type().lane() == Lane.LONG
                                && !value.type().hasKey(Likeness.ORDER));
        int direction = !selects ? 0 : call.written().order().getFirst().descending() ? -1 : 1;
        return Routine.call(
                call.environment(),
                "_percentiles(any,any,bool,int4)",
                selects ? call.of("groupArray", value) : sorted(call, value),
                call.argument(0),
                Literal.of(interpolates),
                Literal.of(DataType.INT32, direction));
    }

    /// The direction is 0 for an array that is sorted already.
    private static Expression percentiles(CallSite call) {
        DataType single = call.type(0).element().withNullable(true);
        boolean several = call.type(1).kind() == Kind.ARRAY;
        if (several && call.type(1).element().kind() == Kind.ARRAY) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "The fractions of a percentile are an array of one dimension");
        }
        return Row.computes(
                        call,
                        several
                                ? PostgresType.withInnermost(call.type(1), single)
                                        .withElements(List.of(single))
                                        .withNullable(true)
                                : single,
                        (row, out) -> {
                            Ranked values = new Ranked(row);
                            if (!several) {
                                values.append(row.real(1), out);
                            } else if (values.count == 0) {
                                out.appendNull();
                            } else {
                                DoubleVector fractions = (DoubleVector) row.elements(1);
                                for (int i = row.start(1); i < row.end(1); i++) {
                                    if (fractions.isNull(i)) {
                                        out.child(0).appendNull();
                                    } else {
                                        values.append(fractions.values()[i], out.child(0));
                                    }
                                }
                                out.endRow();
                            }
                        })
                .unbounded();
    }

    /// The values of one group, by their rank.
    private static final class Ranked {
        private final Vector elements;
        private final int start;
        private final int count;
        private final boolean interpolates;
        private final long direction;
        private final long[] keys;

        Ranked(Row row) {
            elements = row.elements(0);
            start = row.start(0);
            int end = row.end(0);
            while (end > start && elements.isNull(end - 1)) {
                end--;
            }
            count = end - start;
            interpolates = row.truth(2);
            direction = row.integer(3);
            keys =
                    direction != 0 && elements instanceof LongVector longs
                            ? Arrays.copyOfRange(longs.values(), start, end)
                            : new long[direction == 0 ? 0 : count];
            if (elements instanceof DoubleVector doubles) {
                Arrays.setAll(
                        keys,
                        i ->
                                SortOrder.ordered(
                                        Double.doubleToLongBits(doubles.values()[start + i])));
            }
        }

        private long key(int rank) {
            return Selection.select(keys, 0, count, direction > 0 ? rank : count - 1 - rank);
        }

        private double real(int rank) {
            return Double.longBitsToDouble(SortOrder.ordered(key(rank)));
        }

        void append(double fraction, VectorBuilder out) {
            checkFraction(fraction);
            double place = fraction * (count - 1);
            int rank =
                    interpolates ? (int) place : Math.max(0, (int) Math.ceil(fraction * count) - 1);
            if (count == 0) {
                out.appendNull();
            } else if (direction == 0) {
                out.appendRow(elements, start + rank);
            } else if (elements instanceof LongVector) {
                out.appendLong(key(rank));
            } else {
                double below = real(rank);
                out.appendDouble(
                        interpolates && place > rank
                                ? below + (place - rank) * (real(rank + 1) - below)
                                : below);
            }
        }
    }

    private static void checkFraction(double fraction) {
        if (!(fraction >= 0 && fraction <= 1)) {
            throw new CoppiceException(
                    ErrorCode.ARGUMENT_OUT_OF_BOUND,
                    "The percentile " + fraction + " is not between 0 and 1");
        }
    }

    private static Expression mode(CallSite call) {
        SortOrder order = SortOrder.ascending(call.type(1).element());
        return Row.computes(
                        call,
                        call.type(0).element().withNullable(true),
                        (row, out) -> {
                            Vector keys = row.elements(1);
                            int best = -1;
                            int longest = 0;
                            for (int from = row.start(1), to = from;
                                    from < row.end(1) && !keys.isNull(from);
                                    from = to) {
                                while (to < row.end(1)
                                        && order.compare(keys, from, keys, to) == 0) {
                                    to++;
                                }
                                if (to - from > longest) {
                                    longest = to - from;
                                    best = from - row.start(1);
                                }
                            }
                            if (best < 0) {
                                out.appendNull();
                            } else {
                                out.appendRow(row.elements(0), row.start(0) + best);
                            }
                        })
                .unbounded();
    }

    /// The number of rows that sort before the hypothetical one.
    private static Expression rowsBefore(AggregateSite call, boolean withTies, boolean distinct) {
        List<SortKey> order = call.written().order();
        List<Operand> given = call.written().arguments();
        if (given.size() != order.size()) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FUNCTION,
                    call.written().name() + " takes one argument for each key of WITHIN GROUP");
        }
        Expression before = Literal.of(withTies);
        for (int i = order.size() - 1; i >= 0; i--) {
            SortKey key = order.get(i);
            List<Expression> pair =
                    call.typing()
                            .unified(
                                    List.of(Operand.of(key.value()), given.get(i)), "WITHIN GROUP");
            Expression own = pair.getFirst();
            Expression other = pair.getLast();
            Expression byNull =
                    call.engine(
                            "and",
                            call.engine(key.nullsFirst() ? "isNull" : "isNotNull", own),
                            call.engine(key.nullsFirst() ? "isNotNull" : "isNull", other));
            before =
                    call.engine(
                            "or",
                            call.engine(
                                    "ifNull",
                                    call.call(key.descending() ? ">" : "<", own, other),
                                    byNull),
                            call.engine("and", call.call("isNotDistinctFrom", own, other), before));
        }
        Expression counted =
                distinct
                        ? call.engine(
                                Likeness.EQUALITY.function(),
                                call.environment()
                                        .call("tuple", order.stream().map(SortKey::value).toList()))
                        : one();
        return call.typing()
                .borrowed(
                        "count",
                        call.written()
                                .add("count", distinct, List.of(call.onlyIf(before, counted))));
    }
}
