package io.coppice.core.bounds;

import io.coppice.core.text.DocumentPath;
import io.coppice.core.vector.Vector;
import org.jspecify.annotations.Nullable;

/// A filter over a zone's values that may answer yes in vain, and never no. Each kind of filter
/// answers the questions that it can. For an array, the questions are about its elements.
public interface Probe {
    /// Whether some row may equal `values[row]`, where `values` is flat and of the zone's own lane
    /// and scale.
    default boolean mayEqual(Vector values, int row) {
        return true;
    }

    /// Whether some row may hold `text` as a substring. A flag says that there the text is known to
    /// lie at an end of the string or beside a separator, so that its first or last token is a
    /// whole one.
    default boolean mayContain(byte[] text, boolean startsToken, boolean endsToken) {
        return true;
    }

    /// A probe for the same strings after `lower` or `lowerUTF8`, if this one knows them.
    default @Nullable Probe lowered() {
        return null;
    }

    /// For JSON documents, what is known of the values at a path.
    default @Nullable PathBounds at(DocumentPath path) {
        return null;
    }
}
