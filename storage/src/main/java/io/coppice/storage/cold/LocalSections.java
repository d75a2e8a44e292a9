package io.coppice.storage.cold;

import io.coppice.core.error.CoppiceException;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FarFile.Stretch;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.file.SectionReader;
import io.coppice.storage.part.DiskPart;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/// The local copy of all in a cold part but the blocks of its columns: its footer, statistics,
/// dictionaries, declared indexes and key index.
///
/// ```
/// header   see FileKind
/// bytes    the part's bytes that lie in none of the runs, in order
/// runs     a section: a list of the start and the length (counts) of each run of one stream's blocks
/// trailer  a section: that section's length (u32)
/// ```
final class LocalSections implements AutoCloseable {
    private static final int TRAILER_BYTES = 8;
    private static final int CHUNK_BYTES = 1 << 20;

    private final SectionReader file;
    private final long[] starts;
    private final long[] ends;

    /// For each run, the bytes of all runs up to and with it.
    private final long[] leftOut;

    private LocalSections(SectionReader file) {
        this.file = file;
        long trailer = file.size() - TRAILER_BYTES;
        int length = file.readMetadata(trailer, TRAILER_BYTES).readInt();
        ByteSource runs = file.readMetadata(trailer - length, length);
        starts = new long[runs.readSize()];
        ends = new long[starts.length];
        leftOut = new long[starts.length];
        long total = 0;
        for (int i = 0; i < starts.length; i++) {
            starts[i] = runs.readCount();
            ends[i] = starts[i] + runs.readCount();
            total += ends[i] - starts[i];
            leftOut[i] = total;
        }
    }

    static LocalSections open(Disk local, Path path) {
        SectionReader file = SectionReader.open(local, path, FileKind.COLD_STATISTICS);
        try {
            return new LocalSections(file);
        } catch (CoppiceException failure) {
            file.close();
            throw failure;
        }
    }

    /// Writes a synced file for a part, wherever that lies now.
    static void write(Disk disk, Path path, DiskPart part) {
        List<Stretch> runs = part.file().dataRuns();
        ByteSink sink = new ByteSink();
        byte[] chunk = new byte[CHUNK_BYTES];
        try (FileAppender file = new FileAppender(disk, path, FileKind.COLD_STATISTICS);
                SectionReader source = SectionReader.open(disk, part.path(), FileKind.PART)) {
            for (int i = 0; i <= runs.size(); i++) {
                long end = i < runs.size() ? runs.get(i).start() : source.size();
                for (long at = i == 0 ? 0 : runs.get(i - 1).end(); at < end; at += chunk.length) {
                    int length = (int) Math.min(chunk.length, end - at);
                    source.copy(at, length, chunk);
                    sink.writeRaw(chunk, 0, length);
                    file.append(sink);
                    sink.clear();
                }
            }
            sink.writeList(
                    runs,
                    run -> {
                        sink.writeCount(run.start());
                        sink.writeCount(run.length());
                    });
            int length = sink.seal(0);
            sink.writeInt(length);
            sink.seal(length);
            file.append(sink);
            file.finish(true);
        }
    }

    /// The last run that starts at or before a place in the part, or -1.
    private int runBefore(long offset) {
        int found = Arrays.binarySearch(starts, offset);
        return found >= 0 ? found : -found - 2;
    }

    long runEnd(long offset) {
        int run = runBefore(offset);
        return run < 0 ? offset : ends[run];
    }

    /// Whether it has all of a stretch of the part.
    boolean has(long offset, int length) {
        int run = runBefore(offset + length - 1);
        return run < 0 || ends[run] <= offset;
    }

    /// Copies a stretch that it has.
    void copy(long offset, int length, byte[] buffer) {
        int run = runBefore(offset);
        file.copy(FileKind.HEADER_BYTES + offset - (run < 0 ? 0 : leftOut[run]), length, buffer);
    }

    @Override
    public void close() {
        file.close();
    }
}
