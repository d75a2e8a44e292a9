package io.coppice.storage.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.Words;

/// The kinds of file, each with the oldest format version that this release reads, and the one that
/// it writes.
///
/// Every file starts with 12 bytes: a magic number, the version, and the CRC32C of those two, all
/// little-endian `u32`. The checksum tells a damaged version from a newer one.
public enum FileKind {
    /// No release wrote version 1, but the first one kept such parts in the directories that it
    /// opened.
    PART("CPRT", 1, 5),
    COMMIT_LOG("CLOG", 2, 4),
    COLD_POINTER("CPTR", 1, 1),
    COLD_STATISTICS("CSTA", 1, 1),
    PART_NOTE("CNOT", 1, 1),
    INDEX("CIDX", 1, 1),
    SPILL("CSPL", 1, 1);

    public static final int HEADER_BYTES = 12;

    private final int magic;
    private final int oldest;
    private final int version;

    FileKind(String magic, int oldest, int version) {
        this.oldest = oldest;
        this.magic = Words.getInt(magic.getBytes(UTF_8), 0);
        this.version = version;
    }

    public void writeHeader(ByteSink sink) {
        int start = sink.size();
        sink.writeInt(magic);
        sink.writeInt(version);
        sink.seal(start);
    }

    /// Whether some bytes start as a file of this kind does.
    public boolean starts(byte[] bytes) {
        return bytes.length >= HEADER_BYTES && Words.getInt(bytes, 0) == magic;
    }

    public int version() {
        return version;
    }

    /// Returns the file's version.
    int checkHeader(SectionReader file) {
        ByteSource header = file.readMetadata(0, HEADER_BYTES);
        int foundMagic = header.readInt();
        int found = header.readInt();
        if (foundMagic != magic) {
            throw FileErrors.damaged(
                    file.path(),
                    "its magic number is "
                            + Integer.toHexString(foundMagic)
                            + " instead of "
                            + Integer.toHexString(magic));
        }
        if (found > version || found < oldest) {
            String advice =
                    found > version
                            ? "is too new: open it with a later release"
                            : "is too old: open it with release 0.1, and make any change there";
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FORMAT_VERSION,
                    "The file "
                            + file.path()
                            + " "
                            + advice
                            + ". Its format version is "
                            + found
                            + ", and this release reads "
                            + oldest
                            + " to "
                            + version);
        }
        return found;
    }
}
