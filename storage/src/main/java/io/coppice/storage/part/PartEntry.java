package io.coppice.storage.part;

import java.time.Instant;

/// A part as the commit log knows it.
///
/// @param id unique in the data directory
/// @param arrival orders the parts of a partition: the least id among the inserted parts that it
///   stems from
/// @param level how many merges its rows went through, at most
public record PartEntry(
        long id,
        String partitionId,
        long arrival,
        int level,
        long rows,
        long bytes,
        Instant written) {
    public static final String SUFFIX = ".part";

    public static String name(String partitionId, long id, int level) {
        return partitionId + "_" + id + "_" + level;
    }

    public String name() {
        return name(partitionId, id, level);
    }
}
