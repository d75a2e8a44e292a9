package io.coppice.core.text;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/// Little-endian words inside byte arrays.
public final class Words {
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private Words() {}

    public static long getLong(byte[] bytes, int at) {
        return (long) LONGS.get(bytes, at);
    }

    public static int getInt(byte[] bytes, int at) {
        return (int) INTS.get(bytes, at);
    }

    public static void putLong(byte[] bytes, int at, long value) {
        LONGS.set(bytes, at, value);
    }

    public static void putInt(byte[] bytes, int at, int value) {
        INTS.set(bytes, at, value);
    }

    /// The `length` bytes at `at`, at most 8, with zeros above them.
    public static long getPartial(byte[] bytes, int at, int length) {
        if (at + 8 <= bytes.length) {
            return length == 0 ? 0 : getLong(bytes, at) & (-1L >>> (64 - 8 * length));
        }
        long word = 0;
        for (int i = 0; i < length; i++) {
            word |= (bytes[at + i] & 0xFFL) << (8 * i);
        }
        return word;
    }

    /// Copies to the end of a buffer that is filled front to back. It may overwrite up to 16 bytes
    /// past the copy, which makes short strings several times cheaper.
    public static void copy(byte[] source, int from, byte[] target, int to, int length) {
        if (length <= 16 && from <= source.length - 16 && to <= target.length - 16) {
            long first = getLong(source, from);
            long second = getLong(source, from + 8);
            putLong(target, to, first);
            putLong(target, to + 8, second);
        } else {
            System.arraycopy(source, from, target, to, length);
        }
    }

    /// The first place in `[from, to)` that holds a byte, or else `to`.
    public static int indexOf(byte[] bytes, int from, int to, byte wanted) {
        long ones = 0x0101_0101_0101_0101L;
        long everywhere = (wanted & 0xFF) * ones;
        for (int at = from; at < to; at += Long.BYTES) {
            long differences =
                    (at <= bytes.length - Long.BYTES
                                    ? getLong(bytes, at)
                                    : getPartial(bytes, at, to - at))
                            ^ everywhere;
            long hits = (differences - ones) & ~differences & (ones << 7);
            if (hits != 0) {
                return Math.min(to, at + (Long.numberOfTrailingZeros(hits) >>> 3));
            }
        }
        return to;
    }
}
