package io.coppice.formats.parquet;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import java.util.Arrays;

/// Parquet's hybrid of repeats and bit packing, which holds levels and dictionary codes. Each run
/// opens with a varint: twice the count ahead of one repeated value, or twice the groups of eight
/// plus one ahead of packed values.
final class HybridRuns {
    private static final int GROUP = 8;

    private HybridRuns() {}

    static int width(int greatest) {
        return 32 - Integer.numberOfLeadingZeros(greatest);
    }

    /// Decodes `count` values, and refuses any above `greatest`.
    static int[] read(ByteCursor in, int width, int count, int greatest) {
        Malformed.unless(width <= 32, "values are packed wider than 32 bits");
        int[] values = new int[count];
        long highest = -1;
        for (int done = 0; done < count; ) {
            long header = in.varint();
            long length = Math.min(header >>> 1, Integer.MAX_VALUE);
            if ((header & 1) == 0) {
                int repeats = (int) Math.min(length, count - done);
                long value = in.word((width + 7) / 8);
                Arrays.fill(values, done, done + repeats, (int) value);
                highest = Math.max(highest, repeats == 0 ? -1 : value);
                done += repeats;
            } else {
                int packed = (int) Math.min(length * GROUP, count - done);
                int start = in.take(((long) packed * width + 7) / 8);
                highest = Math.max(highest, unpack(in, start, width, values, done, packed));
                done += packed;
            }
        }
        Malformed.unless(highest <= greatest, "a level or a dictionary code is out of range");
        return values;
    }

    /// Returns the greatest of the values, or -1 if there is none.
    private static long unpack(
            ByteCursor in, int start, int width, int[] values, int at, int count) {
        byte[] bytes = in.bytes;
        long mask = (1L << width) - 1;
        // A whole word can be read at each of these.
        int quick = width == 0 ? 0 : Math.clamp((bytes.length - start - 8L) * 8 / width, 0, count);
        long highest = -1;
        long bit = 8L * start;
        for (int i = 0; i < count; i++, bit += width) {
            long value =
                    i < quick
                            ? (Words.getLong(bytes, (int) (bit >>> 3)) >>> (bit & 7)) & mask
                            : in.packed(start, i, width);
            values[at + i] = (int) value;
            highest = Math.max(highest, value);
        }
        return highest;
    }

    /// Whether the first run alone is `count` times this value. It does not move `in`.
    static boolean repeats(ByteCursor in, int count, int value) {
        ByteCursor ahead = in.fork();
        if (count == 0 || value == 0) {
            return true;
        }
        long header = ahead.varint();
        return (header & 1) == 0
                && header >>> 1 >= count
                && ahead.word((width(value) + 7) / 8) == value;
    }

    static void write(int[] values, int from, int to, int width, TextBuffer out) {
        for (int at = from; at < to; ) {
            int stop = at;
            if (repeats(values, at, to)) {
                while (stop < to && values[stop] == values[at]) {
                    stop++;
                }
                varint((stop - at) << 1, out);
                Words.putInt(out.reserve(4), out.size(), values[at]);
                out.resize(out.size() + (width + 7) / 8);
            } else {
                do {
                    stop += GROUP;
                } while (stop < to && stop - at < 63 * GROUP && !repeats(values, stop, to));
                varint(2 * ((stop - at) / GROUP) + 1, out);
                long pending = 0;
                int bits = 0;
                for (int i = at; i < stop; i++) {
                    pending |= (long) (i < to ? values[i] : 0) << bits;
                    for (bits += width; bits >= 8; bits -= 8, pending >>>= 8) {
                        out.append((byte) pending);
                    }
                }
            }
            at = stop;
        }
    }

    private static boolean repeats(int[] values, int from, int to) {
        for (int i = from + 1; i < Math.min(to, from + 2 * GROUP); i++) {
            if (values[i] != values[from]) {
                return false;
            }
        }
        return true;
    }

    private static void varint(int value, TextBuffer out) {
        int rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            out.append((byte) (rest | 0x80));
        }
        out.append((byte) rest);
    }
}
