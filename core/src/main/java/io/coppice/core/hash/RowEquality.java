package io.coppice.core.hash;

import io.coppice.core.text.Words;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideVector;
import java.util.Arrays;

/// Compares pairs of rows, a column at a time, so that their cache misses overlap. NULL equals NULL
/// and NaN equals NaN here, and `-0.0` differs from `0.0`.
final class RowEquality {
    private RowEquality() {}

    /// Makes `differences[i]` other than 0 where row `left[i]` of `a` is not row `right[i]` of `b`.
    static void compare(
            Vector a,
            int[] left,
            Vector b,
            int[] right,
            int count,
            long[] differences,
            Scratch scratch) {
        if (a.validity() == null && b.validity() == null) {
            compareValues(a, left, b, right, count, differences, scratch);
            return;
        }
        long[] ofValues = scratch.longs(count);
        Arrays.fill(ofValues, 0, count, 0);
        compareValues(a, left, b, right, count, ofValues, scratch);
        for (int i = 0; i < count; i++) {
            boolean missing = a.isNull(left[i]);
            differences[i] |= missing != b.isNull(right[i]) ? 1 : missing ? 0 : ofValues[i];
        }
    }

    private static void compareValues(
            Vector a,
            int[] left,
            Vector b,
            int[] right,
            int count,
            long[] differences,
            Scratch scratch) {
        Vector x = entries(a, scratch);
        Vector y = entries(b, scratch);
        int[] i = places(a, left, count, scratch);
        int[] j = places(b, right, count, scratch);
        switch (x) {
            case LongVector longs ->
                    ofLongs(longs.values(), i, ((LongVector) y).values(), j, count, differences);
            case DoubleVector doubles ->
                    ofDoubles(
                            doubles.values(),
                            i,
                            ((DoubleVector) y).values(),
                            j,
                            count,
                            differences);
            case WideVector wide -> {
                ofLongs(wide.high(), i, ((WideVector) y).high(), j, count, differences);
                ofLongs(wide.low(), i, ((WideVector) y).low(), j, count, differences);
            }
            case BytesVector strings ->
                    ofStrings(strings, i, (BytesVector) y, j, count, differences, scratch);
            case TupleVector tuple -> {
                for (int field = 0; field < tuple.fields().size(); field++) {
                    compare(
                            tuple.fields().get(field),
                            i,
                            ((TupleVector) y).fields().get(field),
                            j,
                            count,
                            differences,
                            scratch);
                }
            }
            case ListVector lists ->
                    ofLists(lists, i, (ListVector) y, j, count, differences, scratch);
            case ConstantVector _, DictionaryVector _, BitVector _ ->
                    throw new IllegalArgumentException("not flat");
        }
    }

    private static Vector entries(Vector vector, Scratch scratch) {
        return switch (vector) {
            case DictionaryVector coded -> coded.dictionary();
            case ConstantVector constant -> constant.value();
            default -> vector.flat(scratch);
        };
    }

    /// Where some rows lie among the [#entries].
    private static int[] places(Vector vector, int[] rows, int count, Scratch scratch) {
        return switch (vector) {
            case DictionaryVector coded ->
                    coded.withValidity(null, scratch).gather(rows, count, scratch).codes();
            case ConstantVector _ -> Vectors.zeros(count, scratch);
            default -> rows;
        };
    }

    private static void ofLongs(
            long[] a, int[] left, long[] b, int[] right, int count, long[] differences) {
        for (int i = 0; i < count; i++) {
            differences[i] |= a[left[i]] ^ b[right[i]];
        }
    }

    private static void ofDoubles(
            double[] a, int[] left, double[] b, int[] right, int count, long[] differences) {
        for (int i = 0; i < count; i++) {
            differences[i] |=
                    Double.doubleToLongBits(a[left[i]]) ^ Double.doubleToLongBits(b[right[i]]);
        }
    }

    @SuppressWarnings("ReferenceEquality") // One entry of one dictionary needs no look.
    private static void ofStrings(
            BytesVector a,
            int[] left,
            BytesVector b,
            int[] right,
            int count,
            long[] differences,
            Scratch scratch) {
        int[] open = scratch.ints(count);
        int size = 0;
        for (int i = 0; i < count; i++) {
            open[size] = i;
            size += a != b || left[i] != right[i] ? 1 : 0;
        }
        byte[] x = a.bytes();
        byte[] y = b.bytes();
        int[] xOffsets = a.offsets();
        int[] yOffsets = b.offsets();
        // The places, and then the two ends, come in passes of their own, which bring the rest into
        // the cache.
        int[] starts = scratch.ints(size);
        int alike = 0;
        for (int k = 0; k < size; k++) {
            int i = open[k];
            int start = yOffsets[right[i]];
            int unlike =
                    (xOffsets[left[i] + 1] - xOffsets[left[i]]) ^ (yOffsets[right[i] + 1] - start);
            differences[i] |= unlike;
            starts[alike] = start;
            open[alike] = i;
            alike += ~(unlike | -unlike) >>> 31;
        }
        int longer = 0;
        for (int k = 0; k < alike; k++) {
            int i = open[k];
            int from = xOffsets[left[i]];
            int last = xOffsets[left[i] + 1] - from - Long.BYTES;
            int other = starts[k];
            differences[i] |=
                    last < 0
                            ? Words.getPartial(x, from, last + Long.BYTES)
                                    ^ Words.getPartial(y, other, last + Long.BYTES)
                            : (Words.getLong(x, from) ^ Words.getLong(y, other))
                                    | (Words.getLong(x, from + last)
                                            ^ Words.getLong(y, other + last));
            starts[longer] = other;
            open[longer] = i;
            longer += (Long.BYTES - last) >>> 31;
        }
        for (int k = 0; k < longer; k++) {
            int i = open[k];
            int from = xOffsets[left[i]] + Long.BYTES;
            int end = xOffsets[left[i] + 1] - Long.BYTES;
            int other = starts[k] + Long.BYTES;
            differences[i] |= Arrays.equals(x, from, end, y, other, other + end - from) ? 0 : 1;
        }
    }

    private static void ofLists(
            ListVector a,
            int[] left,
            ListVector b,
            int[] right,
            int count,
            long[] differences,
            Scratch scratch) {
        long total = 0;
        for (int i = 0; i < count; i++) {
            differences[i] |= a.length(left[i]) ^ b.length(right[i]);
            total += differences[i] == 0 ? a.length(left[i]) : 0;
        }
        int pairs = Math.toIntExact(total);
        int[] x = scratch.ints(pairs);
        int[] y = scratch.ints(pairs);
        int[] owners = scratch.ints(pairs);
        for (int i = 0, pair = 0; i < count; i++) {
            for (int k = differences[i] == 0 ? a.length(left[i]) - 1 : -1; k >= 0; k--) {
                x[pair] = a.offsets()[left[i]] + k;
                y[pair] = b.offsets()[right[i]] + k;
                owners[pair++] = i;
            }
        }
        long[] ofElements = scratch.longs(pairs);
        Arrays.fill(ofElements, 0, pairs, 0);
        compare(a.elements(), x, b.elements(), y, pairs, ofElements, scratch);
        for (int pair = 0; pair < pairs; pair++) {
            differences[owners[pair]] |= ofElements[pair];
        }
    }
}
