package io.coppice.storage.encoding;

import io.coppice.core.expression.RangeTest;
import io.coppice.core.simd.PlainKernels;
import io.coppice.core.simd.SimdKernels;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Members;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.file.ByteSource;
import org.jspecify.annotations.Nullable;

/// Values as small offsets from a base. Up to 32 bits wide, they are filtered in `int` lanes
/// without being decoded.
final class PackedIntegers implements Integers {
    // Unpacking everything beats fetching single values, unless fewer than one in this many is
    // wanted.
    private static final int SPARSE = 16;

    private final int count;
    private final long base;
    private final int width;
    private final byte[] bytes;
    private final int lowAt;
    private final int highAt;

    PackedIntegers(ByteSource source, int count) {
        this.count = count;
        base = source.readNumber();
        width = source.readByte();
        bytes = source.array();
        lowAt = source.skip(SimdKernels.packedBytes(Math.min(width, 32), count));
        highAt = source.skip(SimdKernels.packedBytes(Math.max(width - 32, 0), count));
    }

    @Override
    public int count() {
        return count;
    }

    private int[] unpack(int at, int bits, Scratch scratch) {
        int[] offsets = scratch.ints(SimdKernels.padded(count));
        SimdKernels.current().unpack(bytes, at, bits, count, offsets);
        return offsets;
    }

    @Override
    public long[] longs(Scratch scratch) {
        long[] values = scratch.longs(count);
        int mark = scratch.mark();
        widen(unpack(lowAt, Math.min(width, 32), scratch), base, count, values);
        if (width > 32) {
            int[] high = unpack(highAt, width - 32, scratch);
            for (int i = 0; i < count; i++) {
                values[i] += (long) high[i] << 32;
            }
        }
        scratch.release(mark);
        return values;
    }

    private static void widen(int[] offsets, long base, int count, long[] values) {
        for (int i = 0; i < count; i++) {
            values[i] = base + (offsets[i] & 0xFFFF_FFFFL);
        }
    }

    @Override
    public int[] ints(Scratch scratch) {
        int[] values = unpack(lowAt, width, scratch);
        int add = (int) base;
        for (int i = 0; add != 0 && i < count; i++) {
            values[i] += add;
        }
        return values;
    }

    @Override
    public int[] ints(int @Nullable [] rows, int picked, Scratch scratch) {
        if (rows == null || picked * SPARSE < count) {
            return Integers.super.ints(rows, picked, scratch);
        }
        int[] all = ints(scratch);
        int[] values = scratch.ints(picked);
        for (int i = 0; i < picked; i++) {
            values[i] = all[rows[i]];
        }
        return values;
    }

    @Override
    public Vector vector(int @Nullable [] rows, int picked, Scratch scratch) {
        if (rows == null || width > 32) {
            return Integers.super.vector(rows, picked, scratch);
        }
        long[] values = scratch.longs(picked);
        if (picked * SPARSE < count) {
            for (int i = 0; i < picked; i++) {
                values[i] = base + (PlainKernels.get(bytes, lowAt, width, rows[i]) & 0xFFFF_FFFFL);
            }
        } else {
            int mark = scratch.mark();
            int[] offsets = unpack(lowAt, width, scratch);
            for (int i = 0; i < picked; i++) {
                values[i] = base + (offsets[rows[i]] & 0xFFFF_FFFFL);
            }
            scratch.release(mark);
        }
        return new LongVector(values, picked);
    }

    @Override
    public long[] select(RangeTest test, Scratch scratch) {
        Members members = test.members();
        if (members != null && members.reaches(base, width)) {
            return members.selectOffsets(unpack(lowAt, width, scratch), count, base, scratch);
        }
        if (members != null || width > 32) {
            return Integers.super.select(test, scratch);
        }
        // The wanted offsets are an arc of the circle of 2^64 numbers, and the stored ones lie in
        // [0, top].
        // If the arc passes through 0, it may meet them at both ends; then it is an arc of 2^32
        // too.
        long top = -1L >>> (64 - width);
        long start = test.min() - base;
        long end = test.max() - base;
        boolean wraps = Long.compareUnsigned(end, start) < 0;
        if (Long.compareUnsigned(start, top) > 0) {
            if (!wraps) {
                return scratch.clearBits(count);
            }
            start = 0;
        }
        if (Long.compareUnsigned(end, top) > 0) {
            end = top;
        }
        long[] bits = scratch.longs(Bits.words(count));
        SimdKernels.current()
                .selectPacked(bytes, lowAt, width, count, (int) start, (int) (end - start), bits);
        return bits;
    }
}
