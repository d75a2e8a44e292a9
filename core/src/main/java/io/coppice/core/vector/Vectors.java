package io.coppice.core.vector;

import io.coppice.core.simd.SimdKernels;
import io.coppice.core.type.DataType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Operations on vectors of any lane and form.
public final class Vectors {
    private Vectors() {}

    /// The first row of the flat vector `value`, `size` times.
    public static Vector repeat(Vector value, int size, Scratch scratch) {
        if (value.isNull(0)) {
            return value.gather(zeros(size, scratch), size, scratch);
        }
        return new ConstantVector(
                value.validity == null ? value : value.withValidity(null, scratch), size);
    }

    /// `size` rows of the type's default: NULL, zero, empty, or an enum's first label.
    public static Vector defaults(DataType type, int size, Scratch scratch) {
        VectorBuilder builder = new VectorBuilder(type, 1);
        builder.appendDefault();
        return repeat(builder.build(), size, scratch);
    }

    /// The rows of a number vector that are neither zero nor NULL, in a bitmap that the caller may
    /// change.
    public static long[] trueRows(Vector vector, Scratch scratch) {
        int size = vector.size;
        long[] bits =
                switch (vector) {
                    case BitVector truths -> Bits.copy(truths.bits(), size, scratch);
                    case ConstantVector constant ->
                            Bits.get(trueRows(constant.value(), scratch), 0)
                                    ? Bits.allSet(size, scratch)
                                    : scratch.clearBits(size);
                    case DictionaryVector coded -> trueCodes(coded, scratch);
                    case LongVector longs -> nonZero(longs.values(), size, scratch);
                    case DoubleVector doubles -> nonZero(doubles.values(), size, scratch);
                    case WideVector wide -> {
                        long[] high = nonZero(wide.high(), size, scratch);
                        Bits.or(high, nonZero(wide.low(), size, scratch), size);
                        yield high;
                    }
                    case BytesVector _, ListVector _, TupleVector _ ->
                            throw new IllegalArgumentException("not a number");
                };
        if (vector.validity != null) {
            Bits.and(bits, vector.validity, size);
        }
        return bits;
    }

    private static long[] trueCodes(DictionaryVector coded, Scratch scratch) {
        int entries = coded.dictionary().size;
        if (entries > coded.size) {
            return trueRows(coded.flat(scratch), scratch);
        }
        return new BitVector(trueRows(coded.dictionary(), scratch), entries)
                .gather(coded.codes(), coded.size, scratch)
                .bits();
    }

    private static long[] nonZero(long[] values, int size, Scratch scratch) {
        long[] bits = scratch.longs(Bits.words(size));
        SimdKernels.current().selectRange(values, size, 1, -2, bits);
        return bits;
    }

    private static long[] nonZero(double[] values, int size, Scratch scratch) {
        long[] bits = scratch.clearBits(size);
        for (int i = 0; i < size; i++) {
            bits[i >>> 6] |= (values[i] != 0 ? 1L : 0L) << i;
        }
        return bits;
    }

    /// The rows that are not NULL.
    public static Vector withoutNulls(Vector vector, Scratch scratch) {
        return vector.validity == null
                ? vector
                : new Batch(List.of(vector), vector.size)
                        .filter(vector.validity, scratch)
                        .column(0)
                        .withValidity(null, scratch);
    }

    /// Spreads `dense` over `size` rows: its row `i` goes to `rows[i]`, and the other rows are
    /// NULL.
    public static Vector scatter(Vector dense, int[] rows, int size, Scratch scratch) {
        int[] sources = zeros(size, scratch);
        long[] valid = scratch.clearBits(size);
        for (int i = 0; i < dense.size; i++) {
            sources[rows[i]] = i;
            valid[rows[i] >>> 6] |= (dense.isNull(i) ? 0L : 1L) << rows[i];
        }
        if (dense instanceof BytesVector || dense instanceof ListVector) {
            return new DictionaryVector(
                    dense.withValidity(null, scratch), false, sources, size, valid);
        }
        return dense.gather(sources, size, scratch).withValidity(valid, scratch);
    }

    public static int[] zeros(int size, Scratch scratch) {
        int[] zeros = scratch.ints(size);
        Arrays.fill(zeros, 0, size, 0);
        return zeros;
    }

    /// The row numbers `from`, `from + 1` and so on.
    public static int[] sequence(int from, int count, Scratch scratch) {
        int[] rows = scratch.ints(count);
        for (int i = 0; i < count; i++) {
            rows[i] = from + i;
        }
        return rows;
    }

    static int[] gatherOffsets(int[] offsets, int[] rows, int count, Scratch scratch) {
        int[] picked = scratch.ints(count + 1);
        long total = 0;
        picked[0] = 0;
        for (int i = 0; i < count; i++) {
            total += offsets[rows[i] + 1] - offsets[rows[i]];
            picked[i + 1] = (int) total;
        }
        BytesVector.checkedLength(total);
        return picked;
    }

    /// One row as a Java value, for messages, tests and other cold paths: `null`, `Long`, `Double`,
    /// `BigInteger`, `String` or `List`.
    public static @Nullable Object box(Vector vector, int row) {
        if (vector.isNull(row)) {
            return null;
        }
        return switch (vector) {
            case LongVector longs -> longs.values()[row];
            case DoubleVector doubles -> doubles.values()[row];
            case WideVector wide ->
                    BigInteger.valueOf(wide.high()[row])
                            .shiftLeft(64)
                            .add(new BigInteger(Long.toUnsignedString(wide.low()[row])));
            case BytesVector strings -> strings.string(row);
            case ListVector list -> {
                List<@Nullable Object> items = new ArrayList<>();
                for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
                    items.add(box(list.elements(), i));
                }
                yield items;
            }
            case TupleVector tuple -> {
                List<@Nullable Object> items = new ArrayList<>();
                tuple.fields().forEach(field -> items.add(box(field, row)));
                yield items;
            }
            case ConstantVector constant -> box(constant.value(), 0);
            case DictionaryVector coded -> box(coded.dictionary(), coded.codes()[row]);
            case BitVector truths -> Bits.get(truths.bits(), row) ? 1L : 0L;
        };
    }

    /// The row of each element of some arrays.
    public static int[] owners(int[] offsets, int rows, Scratch scratch) {
        // Each row marks where it starts, and the marks are carried on. No branch depends on a
        // length.
        int count = offsets[rows];
        int[] owners = zeros(count + 1, scratch);
        for (int row = 0; row < rows; row++) {
            owners[offsets[row]] = row;
        }
        for (int i = 0, owner = 0; i < count; i++) {
            owner = Math.max(owner, owners[i]);
            owners[i] = owner;
        }
        return owners;
    }
}
