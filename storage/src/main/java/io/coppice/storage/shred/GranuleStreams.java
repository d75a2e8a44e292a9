package io.coppice.storage.shred;

import io.coppice.core.text.ValueForm;
import io.coppice.core.type.StreamSet;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// The streams of one granule of a shredded column, as a reader needs them.
public interface GranuleStreams {
    /// The number of the stream that has the values of a form at a path, or -1 if it has none in
    /// this granule.
    int stream(List<String> keys, ValueForm form);

    ValueForm form(int stream);

    /// The [forms][RarePaths#bit] that a path may have in the remainder.
    int rareForms(List<String> keys);

    /// The first `count` of some rows of a stream, or all of its rows if there is no list.
    Vector values(int stream, int @Nullable [] rows, int count, Scratch scratch);

    /// The same of the remainder.
    Vector remainder(StreamSet streams, int @Nullable [] rows, int count, Scratch scratch);

    boolean hasNulls();

    /// Runs some work with arrays that it only needs meanwhile.
    <T> T withScratch(Function<Scratch, T> work);
}
