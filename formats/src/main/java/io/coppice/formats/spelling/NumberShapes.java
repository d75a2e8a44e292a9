package io.coppice.formats.spelling;

import io.coppice.core.text.Words;
import io.coppice.core.vector.Bits;
import java.util.Arrays;

/// Remembers the shapes of plain numbers: their sign, whether they start with a zero, and how many
/// digits stand before and after a point. Up to 15 digits, that is all that tells how a number is
/// spelled and which types hold it.
final class NumberShapes {
    static final int NONE = 0;

    private static final int MOST_DIGITS = 15;

    private final long[] seen = new long[16];

    /// The shape of a text such as `-12.50`, or [#NONE].
    static int of(byte[] text, int from, int to) {
        int negative = text[from] == '-' ? 1 : 0;
        int first = from + negative;
        int length = to - first;
        if (length < 1 || length > MOST_DIGITS + 1 || first > text.length - 2 * Long.BYTES) {
            return NONE;
        }
        int others =
                (notDigits(text, first) | notDigits(text, first + Long.BYTES) << 8)
                        & ((1 << length) - 1);
        int whole = Integer.numberOfTrailingZeros(others | 1 << length);
        boolean plain =
                others == 0
                        ? length <= MOST_DIGITS
                        : others == 1 << whole
                                && whole > 0
                                && whole < length - 1
                                && text[first + whole] == '.';
        return plain
                ? whole << 6 | (length - whole) << 2 | (text[first] == '0' ? 2 : 0) | negative
                : NONE;
    }

    /// A bit for each of eight bytes.
    private static int notDigits(byte[] text, int at) {
        long values = Words.getLong(text, at) ^ 0x3030_3030_3030_3030L;
        long high =
                (((values & 0x7F7F_7F7F_7F7F_7F7FL) + 0x7676_7676_7676_7676L) | values)
                        & 0x8080_8080_8080_8080L;
        return (int) ((high * 0x0002_0408_1020_4081L) >>> 56);
    }

    boolean has(int shape) {
        return Bits.get(seen, shape);
    }

    void add(int shape) {
        if (shape != NONE) {
            Bits.set(seen, shape);
        }
    }

    void clear() {
        Arrays.fill(seen, 0);
    }
}
