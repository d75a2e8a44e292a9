package io.coppice.storage.encoding;

import io.coppice.core.vector.BytesVector;
import java.util.Arrays;

/// A comparison of strings with a constant that can run on their encoded bytes.
///
/// @param isPrefix whether they need only start with it
public record TextTest(BytesVector constant, boolean isPrefix, boolean negated) {
    int length() {
        return constant.length(0);
    }

    boolean admits(int length) {
        return isPrefix ? length >= length() : length == length();
    }

    /// Whether a string passes, before any negation.
    boolean holds(byte[] bytes, int from, int to) {
        return admits(to - from)
                && Arrays.equals(bytes, from, from + length(), constant.bytes(), 0, length());
    }
}
