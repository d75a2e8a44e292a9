package io.coppice.core.hash;

import io.coppice.core.vector.Extremes;
import org.jspecify.annotations.Nullable;

/// Numbers a fixed set of integers that lie close together, in their order, without hashing. It
/// takes two bits for each integer of their range, and so mostly stays in the cache where an array
/// of numbers would not.
public final class RankedSet {
    private static final long ALWAYS_NARROW = 1 << 16;
    private static final long MOST_SPAN_PER_VALUE = 1024;
    private static final long MOST_SPAN = 1 << 28;

    private final long least;
    private final long span;
    // For each 32 integers, the number of members before them above a bit for each. The last word
    // is empty.
    private final long[] words;
    private final int size;

    private RankedSet(long[] values, int count, long least, long span) {
        this.least = least;
        this.span = span;
        words = new long[(int) (span >>> 5) + 2];
        for (int i = 0; i < count; i++) {
            int distance = (int) (values[i] - least);
            words[distance >>> 5] |= 1L << (distance & 31);
        }
        long before = 0;
        for (int word = 0; word < words.length; word++) {
            int members = Long.bitCount(words[word]);
            words[word] |= before << 32;
            before += members;
        }
        size = (int) before;
    }

    /// The set of some values, which may repeat, unless there are none or they lie too far apart.
    public static @Nullable RankedSet of(long[] values, int count) {
        if (count == 0) {
            return null;
        }
        long least = Extremes.min(values, count);
        long span = Extremes.max(values, count) - least;
        return span >= 0 && span < Math.clamp(MOST_SPAN_PER_VALUE * count, ALWAYS_NARROW, MOST_SPAN)
                ? new RankedSet(values, count, least, span)
                : null;
    }

    public int size() {
        return size;
    }

    public long byteSize() {
        return 8L * words.length;
    }

    /// Writes each value's number, or -1.
    public void find(long[] values, int count, int[] numbers) {
        long[] held = words;
        long first = least;
        long last = span;
        for (int i = 0; i < count; i++) {
            long distance = values[i] - first;
            int place = (distance | (last - distance)) < 0 ? (int) last + 1 : (int) distance;
            long word = held[place >>> 5];
            int bits = (int) word;
            numbers[i] =
                    ((int) (word >>> 32) + Integer.bitCount(bits & ((1 << place) - 1)))
                            | ((bits >>> place & 1) - 1);
        }
    }

    /// The members, in order.
    public long[] members() {
        long[] members = new long[size];
        int count = 0;
        for (int word = 0; word < words.length; word++) {
            for (int bits = (int) words[word]; bits != 0; bits &= bits - 1) {
                members[count++] = least + 32L * word + Integer.numberOfTrailingZeros(bits);
            }
        }
        return members;
    }
}
