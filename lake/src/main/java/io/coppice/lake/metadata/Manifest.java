package io.coppice.lake.metadata;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A file that lists data files or delete files of one partition spec.
///
/// @param sequence what the files that it added inherit
/// @param liveFiles how many files it lists that are part of the snapshot, or -1
/// @param summaries for each field of the spec, or empty
public record Manifest(
        String location,
        int specId,
        boolean ofDeletes,
        long sequence,
        long liveFiles,
        List<Summary> summaries) {
    /// The values of one partition field in all its files.
    public record Summary(
            boolean hasNull,
            boolean mayHaveNaN,
            @Nullable ByteBuffer lower,
            @Nullable ByteBuffer upper) {}
}
