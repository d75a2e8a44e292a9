package io.coppice.core.type;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Some of the streams of a column, which form a tree: an array has its elements as inner stream 0,
/// a tuple has one for each field, and a map is an array of pairs. So `mapKeys(m)` needs
/// `OWN.at(0).at(0)`.
///
/// A stream in the set has its NULLs and lengths read. One that is left out holds arbitrary values.
///
/// @param whole whether all inner streams are in it
/// @param inner if not, those that are
public record StreamSet(boolean whole, Map<Integer, StreamSet> inner) {
    public static final StreamSet ALL = new StreamSet(true, Map.of());

    /// No inner stream.
    public static final StreamSet OWN = new StreamSet(false, Map.of());

    /// These streams, as those of a value's inner stream `index`.
    public StreamSet at(int index) {
        return new StreamSet(false, Map.of(index, this));
    }

    /// What it has of an inner stream, or `null` if nothing.
    public @Nullable StreamSet within(int index) {
        return whole ? this : inner.get(index);
    }

    public StreamSet union(StreamSet other) {
        if (whole || other.whole) {
            return ALL;
        }
        Map<Integer, StreamSet> both = new HashMap<>(inner);
        other.inner.forEach((index, streams) -> both.merge(index, streams, StreamSet::union));
        return new StreamSet(false, Map.copyOf(both));
    }
}
