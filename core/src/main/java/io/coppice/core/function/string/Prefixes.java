package io.coppice.core.function.string;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.text.TextBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// What a range of strings says about their beginnings.
///
/// Every string between two ends starts with the ends' common prefix, and the strings with a given
/// prefix are themselves a range.
final class Prefixes {
    private Prefixes() {}

    static byte[] common(Range.Bytes range) {
        byte[] max = range.max();
        int length = max == null ? 0 : Arrays.mismatch(range.min(), max);
        return length < 0 ? range.min() : Arrays.copyOf(range.min(), length);
    }

    static boolean someMayStartWith(Range.Bytes range, byte[] prefix) {
        byte[] min = range.min();
        return range.maxLength() >= prefix.length
                && Arrays.compareUnsigned(
                                min,
                                0,
                                Math.min(min.length, prefix.length),
                                prefix,
                                0,
                                prefix.length)
                        <= 0
                && (range.max() == null || Arrays.compareUnsigned(range.max(), prefix) >= 0);
    }

    /// The least string above all that start with the prefix, if there is one.
    static byte @Nullable [] above(byte[] prefix) {
        for (int i = prefix.length - 1; i >= 0; i--) {
            if (prefix[i] != (byte) 0xFF) {
                byte[] next = Arrays.copyOf(prefix, i + 1);
                next[i]++;
                return next;
            }
        }
        return null;
    }

    static Bounds bounds(byte[] min, byte @Nullable [] max, long minLength, long maxLength) {
        return Bounds.of(
                new Range.Bytes(
                        min,
                        max,
                        Math.clamp(minLength, 0, Integer.MAX_VALUE),
                        Math.clamp(maxLength, 0, Integer.MAX_VALUE)),
                false);
    }

    static Bounds lengths(long minLength, long maxLength) {
        return Bounds.of(Ranges.anyText(minLength, maxLength), false);
    }

    /// The part of `[from, to)` that the text has.
    static byte[] slice(byte[] text, long from, long to) {
        int start = Math.clamp(from, 0, text.length);
        return Arrays.copyOfRange(text, start, Math.clamp(to, start, text.length));
    }

    static byte[] join(byte[] first, byte[] second) {
        return new TextBuffer(first.length + second.length)
                .append(first)
                .append(second)
                .toByteArray();
    }
}
