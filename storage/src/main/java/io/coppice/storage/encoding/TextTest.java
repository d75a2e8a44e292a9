package io.coppice.storage.encoding;

import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import java.util.Arrays;

/// A comparison of strings with a constant that can run on their encoded bytes.
///
/// @param isPrefix whether they need only start with it
public record TextTest(BytesVector constant, boolean isPrefix, boolean negated) {
    int length() {
        return constant.length(0);
    }

    /// Lists the rows whose lengths fit, and returns how many. That rules most out, and often all,
    /// before a byte is read.
    int candidates(int[] offsets, int count, int[] rows) {
        int length = length();
        int excess = isPrefix ? Integer.MAX_VALUE - length : 0;
        int found = 0;
        for (int row = 0; row < count; row++) {
            int longer = offsets[row + 1] - offsets[row] - length;
            rows[found] = row;
            found += ~(longer | (excess - longer)) >>> 31;
        }
        return found;
    }

    /// The rows that pass, before any negation.
    long[] select(BytesVector strings, Scratch scratch) {
        long[] bits = scratch.clearBits(strings.size());
        int[] offsets = strings.offsets();
        int[] rows = scratch.ints(strings.size());
        int length = length();
        for (int i = 0, found = candidates(offsets, strings.size(), rows); i < found; i++) {
            int from = offsets[rows[i]];
            if (Arrays.equals(strings.bytes(), from, from + length, constant.bytes(), 0, length)) {
                Bits.set(bits, rows[i]);
            }
        }
        return bits;
    }
}
