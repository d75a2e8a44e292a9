package io.coppice.storage.scan;

import io.coppice.storage.part.Part;

/// One granule to read.
///
/// @param rows marked ones too
/// @param undecided a bit for each filter that does not always hold there; filters past the 63rd
///   share the last
/// @param position of its first row among all the table's rows
public record Morsel(
        Part part, int granule, int rows, boolean hasMarks, long undecided, long position) {
    static long bit(int filter) {
        return 1L << Math.min(filter, Long.SIZE - 1);
    }
}
