package io.coppice.formats.block;

import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A block's column, much as it arrived. Any thread may make a vector of some of its rows.
public interface RawColumn {
    /// A vector of some rows.
    ///
    /// @param validity that of the result, where a [WithNulls] lies around this
    /// @throws BadBlock for a value that the type does not have
    Vector slice(int from, int count, long @Nullable [] validity, Scratch scratch);

    /// The offsets of some rows, counted from the first of them.
    private static int[] rebased(int[] offsets, int from, int count, Scratch scratch) {
        int[] own = scratch.ints(count + 1);
        for (int row = 0; row <= count; row++) {
            own[row] = offsets[from + row] - offsets[from];
        }
        return own;
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Fixed(DataType type, byte[] bytes) implements RawColumn {
        @Override
        public Vector slice(int from, int count, long @Nullable [] validity, Scratch scratch) {
            return ValueDecoding.read(type, bytes, from, count, validity, scratch);
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Strings(byte[] bytes, int[] offsets) implements RawColumn {
        @Override
        public Vector slice(int from, int count, long @Nullable [] validity, Scratch scratch) {
            int[] own = rebased(offsets, from, count, scratch);
            byte[] text = scratch.bytes(own[count]);
            System.arraycopy(bytes, offsets[from], text, 0, own[count]);
            return new BytesVector(text, own, count, validity);
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    record WithNulls(byte[] nulls, RawColumn values) implements RawColumn {
        @Override
        public Vector slice(int from, int count, long @Nullable [] validity, Scratch scratch) {
            long[] present = scratch.clearBits(count);
            for (int row = 0; row < count; row++) {
                present[row >>> 6] |= (nulls[from + row] == 0 ? 1L : 0L) << row;
            }
            return values.slice(
                    from, count, Bits.count(present, count) == count ? null : present, scratch);
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Lists(int[] offsets, RawColumn elements) implements RawColumn {
        @Override
        public Vector slice(int from, int count, long @Nullable [] validity, Scratch scratch) {
            int[] own = rebased(offsets, from, count, scratch);
            return new ListVector(
                    elements.slice(offsets[from], own[count], null, scratch).flat(scratch),
                    own,
                    count,
                    validity);
        }
    }

    record Tuples(List<RawColumn> fields) implements RawColumn {
        @Override
        public Vector slice(int from, int count, long @Nullable [] validity, Scratch scratch) {
            return new TupleVector(
                    fields.stream()
                            .map(field -> field.slice(from, count, null, scratch).flat(scratch))
                            .toList(),
                    count,
                    validity);
        }
    }

    /// Its codes have `width` bytes each, and eight to spare at the end.
    @SuppressWarnings("ArrayRecordComponent")
    record Coded(Vector keys, boolean nullable, byte[] codes, int width) implements RawColumn {
        @Override
        public Vector slice(int from, int count, long @Nullable [] validity, Scratch scratch) {
            int[] own = scratch.ints(count);
            long mask = -1L >>> (Long.SIZE - Byte.SIZE * width);
            for (int row = 0; row < count; row++) {
                long code = Words.getLong(codes, (from + row) * width) & mask;
                if (code < 0 || code >= keys.size()) {
                    throw new BadBlock(
                            "the code " + code + " is beyond its " + keys.size() + " keys");
                }
                own[row] = (int) code;
            }
            long[] present = nullable ? scratch.clearBits(count) : null;
            for (int row = 0; present != null && row < count; row++) {
                present[row >>> 6] |= (own[row] != 0 ? 1L : 0L) << row;
            }
            return new DictionaryVector(keys, true, own, count, present);
        }
    }
}
