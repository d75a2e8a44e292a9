package io.coppice.core.bounds;

import static java.util.Objects.requireNonNull;

import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Ranges to and from vectors.
public final class Ranges {
    public static final Range.Doubles ALL_DOUBLES =
            new Range.Doubles(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, true);
    public static final Range.Doubles ONLY_NAN =
            new Range.Doubles(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, true);

    /// A longer constant array is the list of an IN, whose own rule looks at its items.
    private static final int MOST_MEASURED_ELEMENTS = 1024;

    private Ranges() {}

    /// All values of a type, spelled out in the range of its lane.
    public static Range all(DataType type) {
        return switch (type.lane()) {
            case LONG ->
                    type.kind() == Kind.NOTHING
                            ? Range.NONE
                            : new Range.Longs(type.minValue(), type.maxValue());
            case DOUBLE -> ALL_DOUBLES;
            case WIDE ->
                    type.isDecimal()
                            ? allDecimals(type.precision())
                            : new Range.Wides(0, 0, -1, -1);
            case BYTES -> anyText(0, Integer.MAX_VALUE);
            case LIST -> new Range.Lists(0, Integer.MAX_VALUE);
            case TUPLE ->
                    new Range.Tuples(
                            type.elements().stream()
                                    .map(field -> Bounds.of(all(field), field.nullable()))
                                    .toList());
        };
    }

    private static Range allDecimals(int precision) {
        BigInteger max = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
        BigInteger min = max.negate();
        return new Range.Wides(
                min.shiftRight(64).longValue(),
                min.longValue(),
                max.shiftRight(64).longValue(),
                max.longValue());
    }

    /// Strings of which only the lengths are known.
    public static Range.Bytes anyText(long minLength, long maxLength) {
        return new Range.Bytes(
                new byte[0],
                null,
                Math.clamp(minLength, 0, Integer.MAX_VALUE),
                Math.clamp(maxLength, 0, Integer.MAX_VALUE));
    }

    /// The tightest bounds of a flat vector's rows, with their values.
    public static Bounds exactly(DataType type, Vector flat) {
        Vector values = flat;
        if (flat.validity() != null) {
            int[] rows = new int[flat.size()];
            values =
                    flat.gather(
                                    rows,
                                    Bits.positions(flat.validity(), flat.size(), rows),
                                    Scratch.HEAP)
                            .withValidity(null, Scratch.HEAP);
        }
        Range range = hull(type, values);
        return new Bounds(
                values.size() < flat.size(),
                range instanceof Range.Bytes text
                                && values instanceof BytesVector strings
                                && IsoTimes.all(strings)
                        ? new Range.Bytes(
                                text.min(), text.max(), text.minLength(), text.maxLength(), true)
                        : range,
                values.size() == 0 ? null : values,
                null);
    }

    /// The least range around a flat vector without NULLs.
    public static Range hull(DataType type, Vector values) {
        int size = values.size();
        if (size == 0) {
            return Range.NONE;
        }
        return switch (values) {
            case LongVector longs ->
                    hull(longs.values(), size, type.ordersUnsigned() ? Long.MIN_VALUE : 0);
            case DoubleVector doubles -> hull(doubles.values(), size);
            case WideVector wide -> {
                int min = extreme(type, wide, -1);
                int max = extreme(type, wide, 1);
                yield new Range.Wides(
                        wide.high()[min], wide.low()[min], wide.high()[max], wide.low()[max]);
            }
            case BytesVector strings -> {
                Range.Lists lengths = lengths(strings.offsets(), size);
                yield new Range.Bytes(
                        strings.get(extreme(type, strings, -1)),
                        strings.get(extreme(type, strings, 1)),
                        lengths.minLength(),
                        lengths.maxLength());
            }
            case ListVector lists -> {
                int count = lists.offsets()[size];
                yield lengths(lists.offsets(), size)
                        .withElements(
                                count > MOST_MEASURED_ELEMENTS
                                        ? null
                                        : exactly(
                                                type.element(),
                                                lists.elements().slice(0, count, Scratch.HEAP)));
            }
            case TupleVector tuples ->
                    new Range.Tuples(
                            IntStream.range(0, tuples.fields().size())
                                    .mapToObj(i ->
                                            exactly(type.elements().get(i), tuples.fields().get(i)))
                                    .toList());
            case ConstantVector _, DictionaryVector _, BitVector _ ->
                    hull(type, values.flat(Scratch.HEAP));
        };
    }

    private static Range hull(long[] values, int size, long flip) {
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        for (int i = 0; i < size; i++) {
            min = Math.min(min, values[i] ^ flip);
            max = Math.max(max, values[i] ^ flip);
        }
        return new Range.Longs(min ^ flip, max ^ flip);
    }

    private static Range hull(double[] values, int size) {
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;
        boolean nan = false;
        for (int i = 0; i < size; i++) {
            if (Double.isNaN(values[i])) {
                nan = true;
            } else {
                min = Math.min(min, values[i]);
                max = Math.max(max, values[i]);
            }
        }
        return new Range.Doubles(min, max, nan);
    }

    private static int extreme(DataType type, Vector values, int direction) {
        int best = 0;
        for (int i = 1; i < values.size(); i++) {
            best =
                    Integer.signum(RowOrder.compare(type, values, i, values, best)) == direction
                            ? i
                            : best;
        }
        return best;
    }

    private static Range.Lists lengths(int[] offsets, int size) {
        int min = Integer.MAX_VALUE;
        int max = 0;
        for (int i = 0; i < size; i++) {
            min = Math.min(min, offsets[i + 1] - offsets[i]);
            max = Math.max(max, offsets[i + 1] - offsets[i]);
        }
        return new Range.Lists(min, max);
    }

    /// The two ends of a range of numbers or strings as a vector, if it has both.
    public static @Nullable Vector ends(Range range) {
        return switch (range) {
            case Range.Longs longs -> LongVector.of(longs.min(), longs.max());
            case Range.Doubles doubles ->
                    doubles.min() > doubles.max()
                            ? null
                            : DoubleVector.of(doubles.min(), doubles.max());
            case Range.Wides wides ->
                    new WideVector(
                            new long[] {wides.minHigh(), wides.maxHigh()},
                            new long[] {wides.minLow(), wides.maxLow()},
                            2);
            case Range.Bytes text -> {
                byte[] max = text.max();
                if (max == null) {
                    yield null;
                }
                byte[] both = Arrays.copyOf(text.min(), text.min().length + max.length);
                System.arraycopy(max, 0, both, text.min().length, max.length);
                yield new BytesVector(both, new int[] {0, text.min().length, both.length}, 2);
            }
            default -> null;
        };
    }

    /// Whether a range holds exactly one value.
    public static boolean isSingle(Range range) {
        return switch (range) {
            case Range.Longs longs -> longs.min() == longs.max();
            case Range.Doubles doubles ->
                    doubles.mayBeNaN()
                            ? doubles.min() > doubles.max()
                            : Double.compare(doubles.min(), doubles.max()) == 0;
            case Range.Wides wides ->
                    wides.minHigh() == wides.maxHigh() && wides.minLow() == wides.maxLow();
            case Range.Bytes text -> Arrays.equals(text.min(), text.max());
            default -> false;
        };
    }

    /// Every value other than NULL that the bounds allow, unless they are more than `limit`.
    public static @Nullable Vector enumerate(Bounds bounds, int limit) {
        Vector values = bounds.values();
        if (values != null && values.size() == 1) {
            return values;
        }
        if (isSingle(bounds.range())) {
            return switch (bounds.range()) {
                case Range.Longs longs -> LongVector.of(longs.min());
                case Range.Doubles doubles ->
                        DoubleVector.of(doubles.mayBeNaN() ? Double.NaN : doubles.min());
                case Range.Bytes text -> BytesVector.of(text.min());
                default -> requireNonNull(ends(bounds.range())).slice(0, 1, Scratch.HEAP);
            };
        }
        if (values != null && values.size() <= limit) {
            return values;
        }
        if (bounds.range() instanceof Range.Longs(long min, long max)
                && Long.compareUnsigned(max - min, limit) < 0) {
            long[] all = new long[(int) (max - min) + 1];
            for (int i = 0; i < all.length; i++) {
                all[i] = min + i;
            }
            return LongVector.of(all);
        }
        return null;
    }

    /// Whether a range holds a row of a flat vector that is not NULL. `-0.0` and `0.0` differ.
    public static boolean contains(DataType type, Range range, Vector values, int row) {
        return switch (range) {
            case Range.None _ -> false;
            case Range.Any _ -> true;
            case Range.Longs longs ->
                    Long.compareUnsigned(
                                    ((LongVector) values).values()[row] - longs.min(),
                                    longs.max() - longs.min())
                            <= 0;
            case Range.Doubles doubles -> {
                double value = ((DoubleVector) values).values()[row];
                yield Double.isNaN(value)
                        ? doubles.mayBeNaN()
                        : Double.compare(doubles.min(), value) <= 0
                                && Double.compare(value, doubles.max()) <= 0;
            }
            case Range.Wides _ -> {
                Vector ends = requireNonNull(ends(range));
                yield RowOrder.compare(type, ends, 0, values, row) <= 0
                        && RowOrder.compare(type, values, row, ends, 1) <= 0;
            }
            case Range.Bytes text -> {
                BytesVector strings = (BytesVector) values;
                byte[] max = text.max();
                int from = strings.offsets()[row];
                int to = strings.offsets()[row + 1];
                yield to - from >= text.minLength()
                        && to - from <= text.maxLength()
                        && Arrays.compareUnsigned(
                                        text.min(), 0, text.min().length, strings.bytes(), from, to)
                                <= 0
                        && (max == null
                                || Arrays.compareUnsigned(
                                                strings.bytes(), from, to, max, 0, max.length)
                                        <= 0);
            }
            case Range.Lists lists -> containsList(type, lists, (ListVector) values, row);
            case Range.Tuples tuples -> {
                for (int i = 0; i < tuples.fields().size(); i++) {
                    if (!allows(
                            type.elements().get(i),
                            tuples.fields().get(i),
                            ((TupleVector) values).fields().get(i),
                            row)) {
                        yield false;
                    }
                }
                yield true;
            }
        };
    }

    private static boolean containsList(
            DataType type, Range.Lists range, ListVector lists, int row) {
        Bounds elements = range.elements();
        return lists.length(row) >= range.minLength()
                && lists.length(row) <= range.maxLength()
                && (elements == null
                        || IntStream.range(lists.offsets()[row], lists.offsets()[row + 1])
                                .allMatch(i ->
                                        allows(type.element(), elements, lists.elements(), i)));
    }

    /// Whether the range, the values and the probe all allow a row of a flat vector.
    public static boolean allows(DataType type, Bounds bounds, Vector values, int row) {
        if (values.isNull(row)) {
            return bounds.mayBeNull();
        }
        if (!contains(type, bounds.range(), values, row)) {
            return false;
        }
        Vector known = bounds.values();
        boolean listed = known == null;
        for (int i = 0; known != null && !listed && i < known.size(); i++) {
            listed = RowOrder.compare(type, known, i, values, row) == 0;
        }
        // An array's probe speaks of its elements.
        return listed
                && (bounds.probe() == null
                        || values instanceof ListVector
                        || bounds.probe().mayEqual(values, row));
    }
}
