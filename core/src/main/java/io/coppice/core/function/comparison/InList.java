package io.coppice.core.function.comparison;

import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.bounds.Truths;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.expression.RangeTest;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.hash.BytesTable;
import io.coppice.core.hash.RowBytes;
import io.coppice.core.hash.StringNumbers;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.type.Likeness;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// `value IN (constants)`. NaN matches NaN here, and a tuple with a NULL field matches nothing.
final class InList {
    /// Past so many items inside a zone's range, asking its probe about each costs more than it
    /// saves.
    static final int MOST_PROBED = 4096;

    private final DataType type;
    private final Vector items;

    /// The items in order, sorted when a zone first asks, since a list may never meet one.
    private volatile @Nullable Vector sorted;

    private InList(DataType type, Vector items) {
        this.type = type;
        this.items = items;
    }

    static Expression bind(CallSite call) {
        DataType type = call.type(0);
        if (type.hasKey(Likeness.EQUALITY)) {
            call.coerced(1, DataType.array(type.withNullable(true)));
            String key = Likeness.EQUALITY.function();
            return call.call(
                    "in", call.call(key, call.argument(0)), call.call(key, call.argument(1)));
        }
        if (type.kind() == Kind.STRING && call.type(1).element().kind() == Kind.STRING) {
            // An item that breaks a rule of the value's type just matches nothing.
            call.arguments()
                    .set(
                            1,
                            new Literal(
                                    DataType.array(
                                            type.withNullable(call.type(1).element().nullable())),
                                    requireNonNull(call.constant(1)).value()));
        }
        Vector items =
                Items.present(
                        Items.matching(
                                type,
                                call.type(1).element(),
                                Items.of(requireNonNull(call.constant(1))),
                                call));
        if (!call.type(1).element().equals(type)) {
            return call.call("in", call.argument(0), Items.asArray(type, items));
        }
        if (type.lane() == Lane.LONG) {
            LongSet set =
                    new LongSet(((LongVector) items).values(), items.size(), type.ordersUnsigned());
            call.arguments().set(1, Items.asArray(type, set.values()));
            RangeTest test =
                    items.size() == 0
                            ? new RangeTest(0, type.minValue(), type.maxValue(), true)
                            : set.asRange();
            return test != null
                    ? RangeTests.bind(call, test)
                    : call.returns(DataType.TRUTH)
                            .testing(set.asMembers())
                            .computes(set)
                            .costs(3)
                            .bounds(arguments -> set.bounds(arguments[0]));
        }
        call.arguments().set(1, Items.asArray(type, items));
        InList membership =
                new InList(
                        type,
                        items instanceof DoubleVector doubles ? withBothZeros(doubles) : items);
        return call.returns(DataType.TRUTH)
                .computes(membership.kernel())
                .costs(15)
                .bounds(arguments -> Truths.of(membership.mayMatch(arguments[0]), true));
    }

    private static Vector withBothZeros(DoubleVector items) {
        double[] values = Arrays.copyOf(items.values(), items.size() + 2);
        values[items.size()] = -0.0;
        values[items.size() + 1] = 0.0;
        return Arrays.stream(values, 0, items.size()).anyMatch(value -> value == 0)
                ? DoubleVector.of(values)
                : items;
    }

    private Kernel kernel() {
        BytesTable table = new BytesTable();
        new StringNumbers(table, true)
                .number(keys(items, Scratch.HEAP), new int[items.size()], Scratch.HEAP);
        return (arguments, rows, scratch) -> {
            int[] numbers = scratch.ints(rows);
            table.findAll(keys(arguments[0].flat(scratch), scratch), numbers, scratch);
            return RowKernels.bits(rows, scratch, row -> ~numbers[row] >>> 31);
        };
    }

    private static BytesVector keys(Vector values, Scratch scratch) {
        return values instanceof BytesVector strings
                ? strings
                : RowBytes.encode(values, scratch).asBytes(scratch);
    }

    private Vector sorted() {
        Vector known = sorted;
        if (known == null) {
            // The search tells the two zeros of a float apart, which a sorter does not.
            int[] order =
                    !type.holds(DataType::isFloat)
                            ? Sorter.sort(
                                    List.of(SortOrder.ascending(type)),
                                    List.of(items),
                                    items.size(),
                                    Scratch.HEAP)
                            : IntStream.range(0, items.size())
                                    .boxed()
                                    .sorted((a, b) -> RowOrder.compare(type, items, a, items, b))
                                    .mapToInt(Integer::intValue)
                                    .toArray();
            known = items.gather(order, items.size(), Scratch.HEAP);
            sorted = known;
        }
        return known;
    }

    /// Searches for the items that lie in the zone's range, a tuple's by its first field, and tries
    /// each.
    private boolean mayMatch(Bounds zone) {
        Vector all = sorted();
        Vector keys = all;
        DataType keyType = type;
        Range range = zone.range();
        if (range instanceof Range.Tuples tuples && !tuples.fields().isEmpty()) {
            keys = ((TupleVector) all).fields().getFirst();
            keyType = type.elements().getFirst();
            range = tuples.fields().getFirst().range();
        }
        int size = all.size();
        if (size > 0
                && range instanceof Range.Doubles doubles
                && doubles.mayBeNaN()
                && Double.isNaN(((DoubleVector) keys).values()[size - 1])) {
            return true;
        }
        Vector ends = Ranges.ends(range);
        int from = ends == null ? 0 : firstAbove(keyType, keys, ends, 0, -1);
        int to = ends == null ? size : firstAbove(keyType, keys, ends, 1, 0);
        for (int i = from; i < to; i++) {
            if (i - from > MOST_PROBED || Ranges.allows(type, zone, all, i)) {
                return true;
            }
        }
        return false;
    }

    /// The first key whose order against one of the ends exceeds `order`.
    private static int firstAbove(DataType type, Vector keys, Vector ends, int end, int order) {
        int low = 0;
        int high = keys.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (Integer.signum(RowOrder.compare(type, keys, middle, ends, end)) > order) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
