package io.coppice.storage.cold;

import io.coppice.core.error.CoppiceException;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.file.SectionReader;
import io.coppice.storage.part.PartEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// What stands in the place of a cold part's file: a header (see FileKind), and a section with the
/// disk's name and the object's (strings).
///
/// @param object `PART.BYTES.DIGEST.TAG.part`, where the tag is random, so that no name is used
///   twice
record Pointer(String disk, String object) {
    /// No pointer's file is longer.
    static final int MOST_BYTES = 1024;

    private static final Pattern NAME =
            Pattern.compile(".+\\.([0-9]{1,18})\\.([0-9a-f]{64})\\.[0-9a-f]{16}\\.part");

    static Pointer toNewObject(String disk, PartEntry part, String digest) {
        String tag = HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
        return new Pointer(
                disk,
                String.join(".", part.name(), Long.toString(part.bytes()), digest, tag)
                        + PartEntry.SUFFIX);
    }

    boolean isWellFormed() {
        return NAME.matcher(object).matches();
    }

    long bytes() {
        return Long.parseLong(NAME.matcher(object).replaceFirst("$1"));
    }

    String digest() {
        return NAME.matcher(object).replaceFirst("$2");
    }

    /// Writes a synced file.
    void write(Disk local, Path path) {
        ByteSink section = new ByteSink();
        section.writeString(disk);
        section.writeString(object);
        section.seal(0);
        try (FileAppender file = new FileAppender(local, path, FileKind.COLD_POINTER)) {
            file.append(section);
            file.finish(true);
        }
    }

    /// The pointer that a file is, or `null` if it is something else, or damaged.
    static @Nullable Pointer read(Disk local, Path path) throws IOException {
        byte[] start = new byte[FileKind.HEADER_BYTES];
        if (local.read(path, 0, start.length, start) > MOST_BYTES
                || !FileKind.COLD_POINTER.starts(start)) {
            return null;
        }
        try (SectionReader file =
                SectionReader.openDamaged(local, path, FileKind.COLD_POINTER, _ -> {})) {
            ByteSource section =
                    file.readMetadata(FileKind.HEADER_BYTES, file.size() - FileKind.HEADER_BYTES);
            return new Pointer(section.readString(), section.readString());
        } catch (CoppiceException failure) {
            if (FileErrors.isDamage(failure)) {
                return null;
            }
            throw failure;
        }
    }
}
