package io.coppice.core.function.collection;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// What kernels and operators share that work on the elements of many arrays at once.
public final class Lists {
    private Lists() {}

    /// The elements of all rows, and no more.
    public static Vector elements(ListVector lists, Scratch scratch) {
        return lists.elements().slice(0, lists.offsets()[lists.size()], scratch);
    }

    /// The row of each element.
    public static int[] owners(int[] offsets, int rows, Scratch scratch) {
        return Vectors.owners(offsets, rows, scratch);
    }

    /// The offsets of arrays that are walked side by side, or an error if their lengths differ.
    public static int[] sharedOffsets(List<ListVector> lists, int rows) {
        ListVector first = lists.getFirst();
        for (ListVector other : lists) {
            int row =
                    Arrays.mismatch(first.offsets(), 0, rows + 1, other.offsets(), 0, rows + 1) - 1;
            if (row >= 0) {
                throw new CoppiceException(
                        ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH,
                        "Arrays that are walked side by side must be equally long, but one has "
                                + first.length(row)
                                + " elements and another "
                                + other.length(row));
            }
        }
        return first.offsets();
    }

    /// The arrays with only the elements whose bit is set.
    static ListVector keep(ListVector lists, long[] bits, Scratch scratch) {
        int rows = lists.size();
        int[] picked = scratch.ints(lists.offsets()[rows]);
        int count = Bits.positions(bits, lists.offsets()[rows], picked);
        int[] offsets = setBefore(bits, lists.offsets(), rows, scratch);
        return new ListVector(lists.elements().gather(picked, count, scratch), offsets, rows, null);
    }

    /// For each offset, how many of the bits before it are set.
    static int[] setBefore(long[] bits, int[] offsets, int rows, Scratch scratch) {
        int words = Bits.words(offsets[rows]);
        int[] beforeWord = scratch.ints(words + 1);
        beforeWord[0] = 0;
        for (int word = 0; word < words; word++) {
            beforeWord[word + 1] = beforeWord[word] + Long.bitCount(bits[word]);
        }
        int[] counts = scratch.ints(rows + 1);
        for (int row = 0; row <= rows; row++) {
            int word = offsets[row] >>> 6;
            counts[row] =
                    beforeWord[word]
                            + (word < words
                                    ? Long.bitCount(bits[word] & ((1L << offsets[row]) - 1))
                                    : 0);
        }
        return counts;
    }

    /// Whether each array has an element whose bit is set.
    static BitVector anySet(long[] bits, int[] offsets, int rows, Scratch scratch) {
        int[] before = setBefore(bits, offsets, rows, scratch);
        return RowKernels.bits(rows, scratch, row -> ((long) before[row] - before[row + 1]) >>> 63);
    }

    /// The place, from 1, of each array's first element whose bit is set, or 0.
    static LongVector firstSet(long[] bits, int[] offsets, int rows, Scratch scratch) {
        int[] set = scratch.ints(offsets[rows] + 1);
        int count = Bits.positions(bits, offsets[rows], set);
        set[count] = offsets[rows];
        int[] before = setBefore(bits, offsets, rows, scratch);
        return RowKernels.longs(
                rows,
                scratch,
                row ->
                        (set[before[row]] + 1L - offsets[row])
                                & (((long) before[row] - before[row + 1]) >> 63));
    }

    /// The arrays of the rows whose bit is set, or of all for `null`. The others become empty.
    static ListVector only(ListVector lists, long @Nullable [] rows, Scratch scratch) {
        if (rows == null) {
            return lists;
        }
        int count = lists.offsets()[lists.size()];
        int[] owners = owners(lists.offsets(), lists.size(), scratch);
        return keep(
                lists, Objects.requireNonNull(Bits.gather(rows, owners, count, scratch)), scratch);
    }
}
