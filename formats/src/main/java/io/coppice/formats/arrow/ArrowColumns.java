package io.coppice.formats.arrow;

import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.formats.block.BadBlock;
import io.coppice.formats.block.BlockLayout;
import io.coppice.formats.block.RawColumn;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// The columns that Arrow lays out otherwise than the Native format does.
final class ArrowColumns {
    private static final long DAY_MILLIS = 86_400_000;

    private ArrowColumns() {}

    private static long[] bits(byte[] bytes, int from, int count, Scratch scratch) {
        long[] bits = scratch.clearBits(count);
        for (int row = 0; row < count; row++) {
            bits[row >>> 6] |= (long) (bytes[(from + row) >>> 3] >> ((from + row) & 7) & 1) << row;
        }
        return bits;
    }

    record Nulls() implements RawColumn {
        @Override
        public Vector slice(int from, int count, long @Nullable [] validity, Scratch scratch) {
            return new LongVector(new long[count], count, scratch.clearBits(count));
        }
    }

    /// Where the type is not nullable, the NULLs lie under others, and are dropped.
    @SuppressWarnings("ArrayRecordComponent")
    record WithNulls(byte[] present, boolean nullable, RawColumn values) implements RawColumn {
        @Override
        public Vector slice(int from, int count, long @Nullable [] validity, Scratch scratch) {
            Vector sliced = values.slice(from, count, bits(present, from, count, scratch), scratch);
            return nullable ? sliced : sliced.withValidity(null, scratch);
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Truths(byte[] bytes) implements RawColumn {
        @Override
        public Vector slice(int from, int count, long @Nullable [] validity, Scratch scratch) {
            long[] values = scratch.longs(count);
            for (int row = 0; row < count; row++) {
                values[row] = bytes[(from + row) >>> 3] >> ((from + row) & 7) & 1;
            }
            return new LongVector(values, count, validity);
        }
    }

    record Coded(DataType type, Vector entries, RawColumn codes) implements RawColumn {
        @Override
        public Vector slice(int from, int count, long @Nullable [] validity, Scratch scratch) {
            long[] wide = codes.slice(from, count, null, scratch).longs(scratch);
            int[] own = scratch.ints(count);
            for (int row = 0; row < count; row++) {
                boolean present = validity == null || Bits.get(validity, row);
                BadBlock.unless(
                        !present || (wide[row] >= 0 && wide[row] < entries.size()),
                        "a code is beyond its dictionary");
                own[row] = present ? (int) wide[row] : 0;
            }
            return entries.size() == 0
                    ? Vectors.defaults(type, count, scratch)
                    : DictionaryVector.of(entries, true, own, count, validity, scratch);
        }
    }

    /// Values of another width than their type's. They are given that, and then read as any others.
    @SuppressWarnings("ArrayRecordComponent")
    record Recoded(ArrowField field, byte[] bytes) implements RawColumn {
        @Override
        public Vector slice(int from, int count, long @Nullable [] validity, Scratch scratch) {
            int width = BlockLayout.width(field.type());
            byte[] own = scratch.bytes(count * width + Long.BYTES);
            for (int row = 0; row < count; row++) {
                int at = (from + row) * field.width();
                boolean fits =
                        switch (field.layout()) {
                            case HALF_FLOATS -> {
                                Words.putInt(
                                        own,
                                        row * width,
                                        Float.floatToRawIntBits(
                                                Float.float16ToFloat(
                                                        (short) Words.getInt(bytes, at))));
                                yield true;
                            }
                            case LONG_DAYS -> {
                                long day = Math.floorDiv(Words.getLong(bytes, at), DAY_MILLIS);
                                Words.putInt(own, row * width, (int) day);
                                yield day == (int) day;
                            }
                            default -> resize(at, own, row * width, width);
                        };
                if (!fits && (validity == null || Bits.get(validity, row))) {
                    throw new BadBlock("a value is beyond what " + field.type().bare() + " holds");
                }
            }
            return new RawColumn.Fixed(field.type(), own).slice(0, count, validity, scratch);
        }

        /// Gives a signed integer another width, and tells whether it is the same there.
        private boolean resize(int from, byte[] target, int to, int width) {
            int shared = Math.min(width, field.width());
            System.arraycopy(bytes, from, target, to, shared);
            byte sign = (byte) (bytes[from + shared - 1] >> 7);
            Arrays.fill(target, to + shared, to + width, sign);
            for (int i = shared; i < field.width(); i++) {
                if (bytes[from + i] != sign) {
                    return false;
                }
            }
            return true;
        }
    }
}
