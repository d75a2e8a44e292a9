package io.coppice.storage.part;

import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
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

    /// Whether an insert wrote it, rather than a rewrite.
    public boolean inserted() {
        return arrival == id;
    }

    public String name() {
        return name(partitionId, id, level);
    }

    public String fileName() {
        return name() + SUFFIX;
    }

    public void write(ByteSink sink) {
        sink.writeCount(id);
        sink.writeString(partitionId);
        sink.writeCount(arrival);
        sink.writeCount(level);
        sink.writeCount(rows);
        sink.writeCount(bytes);
        sink.writeNumber(written.getEpochSecond());
    }

    public static PartEntry read(ByteSource source) {
        return new PartEntry(
                source.readCount(),
                source.readString(),
                source.readCount(),
                source.readSize(),
                source.readCount(),
                source.readCount(),
                Instant.ofEpochSecond(source.readNumber()));
    }
}
