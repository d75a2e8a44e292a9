package io.coppice.formats.parquet;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import java.util.Arrays;

/// Parquet's hybrid of repeats and bit packing, which holds levels and dictionary codes. Each run
/// opens with a varint: twice the count ahead of one repeated value, or twice the groups of eight
/// plus one ahead of packed values.
final class HybridRuns {
    private static final int GROUP = 8;

    private final ByteCursor in;
    private final int width;
    private final int greatest;

    // The run at hand: how many values it has left, and either the one that repeats, or the next
    // packed one's place.
    private long left;
    private long repeated;
    private long bit = -1;

    /// Reads values a stretch at a time, and refuses any above `greatest`.
    HybridRuns(ByteCursor in, int width, int greatest) {
        Malformed.unless(width <= 32, "values are packed wider than 32 bits");
        this.in = in;
        this.width = width;

        this.greatest = greatest;
    }

    static int width(int greatest) {
        return 32 - Integer.numberOfLeadingZeros(greatest);
    }

    /// Decodes all of `count` values.
    static int[] read(ByteCursor in, int width, int count, int greatest) {
        int[] values = new int[count];
        new HybridRuns(in, width, greatest).read(values, 0, count);
        return values;
    }

    /// Decodes the next `count` values.
    void read(int[] values, int at, int count) {
        long highest = -1;
        for (int done = at, end = at + count; done < end; ) {
            if (left == 0) {
                startRun();
                continue;
            }
            int taken = (int) Math.min(left, end - done);
            if (bit < 0) {
                Arrays.fill(values, done, done + taken, (int) repeated);
                highest = Math.max(highest, repeated);
            } else {
                highest = Math.max(highest, unpack(values, done, taken));
            }
            left -= taken;
            done += taken;
        }
        Malformed.unless(highest <= greatest, "a level or a dictionary code is out of range");
    }

    private void startRun() {
        long header = in.varint();
        left = Math.min(header >>> 1, Integer.MAX_VALUE);
        if ((header & 1) == 0) {
            repeated = in.word((width + 7) / 8);
            bit = -1;
        } else {
            // Some writers leave out the padding of the last group.
            left = width == 0 ? left * GROUP : Math.min(left * GROUP, 8L * in.remaining() / width);
            bit = 8L * in.take((left * width + 7) / 8);
        }
    }

    /// Returns the greatest of the values.
    private long unpack(int[] values, int at, int count) {
        byte[] bytes = in.bytes;
        int bits = width;
        long mask = (1L << bits) - 1;
        long next = bit;
        bit += (long) count * bits;
        // Mostly a whole word can be read at each value.
        boolean roomy = (bit >>> 3) + 8 <= bytes.length;
        long highest = 0;
        for (int i = 0; i < count; i++, next += bits) {
            int from = (int) (next >>> 3);
            long word =
                    roomy
                            ? Words.getLong(bytes, from)
                            : Words.getPartial(bytes, from, Math.min(8, bytes.length - from));
            long value = (word >>> (next & 7)) & mask;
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
