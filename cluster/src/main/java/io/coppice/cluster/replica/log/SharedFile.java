package io.coppice.cluster.replica.log;

import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.time.Instant;
import java.util.HexFormat;
import java.util.regex.Pattern;

/// A part's file, which has the same bytes on all replicas.
///
/// @param key the id of the entry that added it, a dash and a number
/// @param source the replica that wrote it
/// @param checksum its SHA-256, as hexadecimal digits
public record SharedFile(
        String key,
        String source,
        String partitionId,
        int level,
        long rows,
        long bytes,
        Instant written,
        String checksum) {
    private static final Pattern NAME = Pattern.compile("[\\w-]{1,100}");

    public SharedFile {
        // Both become names of files.
        if (!NAME.matcher(key).matches() || !NAME.matcher(partitionId).matches()) {
            throw new IllegalArgumentException("not the name of a part");
        }
    }

    public static String key(String entryId, int number) {
        return entryId + "-" + number;
    }

    public static String entryId(String key) {
        return key.split("-", 2)[0];
    }

    public void write(ByteSink sink) {
        sink.writeString(key);
        sink.writeString(source);
        sink.writeString(partitionId);
        sink.writeCount(level);
        sink.writeCount(rows);
        sink.writeCount(bytes);
        sink.writeNumber(written.getEpochSecond());
        sink.writeBytes(HexFormat.of().parseHex(checksum));
    }

    public static SharedFile read(ByteSource source) {
        return new SharedFile(
                source.readString(),
                source.readString(),
                source.readString(),
                source.readSize(),
                source.readCount(),
                source.readCount(),
                Instant.ofEpochSecond(source.readNumber()),
                HexFormat.of().formatHex(source.readBytes()));
    }
}
