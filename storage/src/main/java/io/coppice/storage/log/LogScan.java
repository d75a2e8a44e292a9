package io.coppice.storage.log;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.text.Words;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.file.SectionReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// All that can still be read of a commit log or of its copy: its records, and the holes between
/// them.
///
/// @param watermark as it is stored, or 0 if it is unreadable
/// @param mends the single wrong bytes that were corrected
public record LogScan(long watermark, List<Stretch> stretches, List<SectionReader.Mend> mends) {
    /// The end of a hole that nothing readable follows, where even the log's length is lost.
    public static final long UNKNOWN_END = Long.MAX_VALUE;

    private static final int WINDOW_BYTES = 1 << 20;
    private static final int LARGEST_KEPT_HOLE = 1 << 30;

    /// A record, or a hole.
    ///
    /// @param bytes a record's body, or what lies in a hole now
    public record Stretch(long start, long end, boolean isHole, ByteSource bytes) {}

    public static LogScan of(Disk disk, Path path) {
        if (!disk.exists(path)) {
            return new LogScan(
                    0,
                    List.of(new Stretch(0, UNKNOWN_END, true, new ByteSource(new byte[0], 0, 0))),
                    List.of());
        }
        Set<SectionReader.Mend> mends = new LinkedHashSet<>();
        try (SectionReader file =
                SectionReader.openDamaged(disk, path, FileKind.COMMIT_LOG, mends::add)) {
            long watermark = CommitLog.readWatermark(file);
            // A copy's watermark tells of the log.
            long end = path.endsWith(CommitLog.FILE_NAME) ? watermark : 0;
            return new LogScan(watermark, stretches(file, end), List.copyOf(mends));
        }
    }

    private static List<Stretch> stretches(SectionReader file, long watermark) {
        List<Stretch> stretches = new ArrayList<>();
        for (long at = CommitLog.FIRST_RECORD; ; at = stretches.getLast().end) {
            long end = endOfRecord(file, at);
            ByteSource body = body(file, at, end);
            if (body != null) {
                stretches.add(new Stretch(at, end, false, body));
                continue;
            }
            // What lies past the watermark was never acknowledged. Without one, the reserve shows
            // where the records end.
            if (!stretches.isEmpty()
                    && (watermark > 0
                            ? at >= watermark
                            : at < file.size() && file.isBlankFrom(at))) {
                return stretches;
            }
            long next = end > 0 ? end : nextRecord(file, at + 1);
            next = next < 0 && watermark > at ? watermark : next;
            if (next < 0) {
                stretches.add(hole(file, at, UNKNOWN_END));
                return stretches;
            }
            // Only its length may be lost.
            body = end > 0 ? null : body(file, at, next);
            stretches.add(body != null ? new Stretch(at, next, false, body) : hole(file, at, next));
        }
    }

    private static Stretch hole(SectionReader file, long start, long end) {
        int length = Math.clamp(Math.min(end, file.size()) - start, 0, LARGEST_KEPT_HOLE);
        return new Stretch(
                start, end, true, new ByteSource(file.readUnchecked(start, length), 0, length));
    }

    /// Where the record at a place says that it ends, or -1.
    private static long endOfRecord(SectionReader file, long at) {
        try {
            int length = file.readMetadata(at, CommitLog.LENGTH_BYTES).readInt();
            return length < SectionReader.CHECKSUM_BYTES
                    ? -1
                    : at + CommitLog.LENGTH_BYTES + length;
        } catch (CoppiceException _) {
            return -1;
        }
    }

    private static @Nullable ByteSource body(SectionReader file, long start, long end) {
        long length = end - start - CommitLog.LENGTH_BYTES;
        try {
            // The checksum of nothing is zero, which any erased stretch would pass.
            return length <= SectionReader.CHECKSUM_BYTES
                    ? null
                    : file.readMetadata(start + CommitLog.LENGTH_BYTES, length);
        } catch (CoppiceException _) {
            return null;
        }
    }

    /// The first place from `from` on that holds a length with its checksum, or -1.
    private static long nextRecord(SectionReader file, long from) {
        for (long start = from;
                start + CommitLog.LENGTH_BYTES <= file.size();
                start += WINDOW_BYTES) {
            byte[] window =
                    file.readUnchecked(
                            start,
                            (int)
                                    Math.min(
                                            WINDOW_BYTES + CommitLog.LENGTH_BYTES,
                                            file.size() - start));
            for (int i = 0; i + CommitLog.LENGTH_BYTES <= window.length; i++) {
                if (Words.getInt(window, i) > SectionReader.CHECKSUM_BYTES
                        && ByteSink.checksum(window, i, Integer.BYTES)
                                == Words.getInt(window, i + Integer.BYTES)) {
                    return start + i;
                }
            }
        }
        return -1;
    }
}
