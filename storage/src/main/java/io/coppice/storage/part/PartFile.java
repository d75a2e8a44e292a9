package io.coppice.storage.part;

import io.coppice.core.vector.Scratch;
import io.coppice.storage.encoding.Integers;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.file.SectionReader;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/// An open part file. Many threads may read it at once.
public final class PartFile implements AutoCloseable {
    private final SectionReader file;
    private final PartFooter footer;
    private final @Nullable PartStream[] streams;
    private final Cached<long[]> granuleStarts;

    private PartFile(SectionReader file) {
        this.file = file;
        footer = PartFooter.read(file);
        streams =
                new PartStream
                        [footer.streams().stream().mapToInt(PartFooter.Stream::id).max().orElse(-1)
                                + 1];
        for (PartFooter.Stream entry : footer.streams()) {
            streams[entry.id()] = new PartStream(file, entry, footer.granules());
        }
        Extent starts = footer.granuleStarts();
        granuleStarts =
                new Cached<>(() ->
                        Integers.parse(
                                        file.read(starts.offset(), starts.length(), Scratch.HEAP),
                                        footer.granules() + 1)
                                .longs(Scratch.HEAP));
    }

    public static PartFile open(Disk disk, Path path) {
        SectionReader file = SectionReader.open(disk, path, FileKind.PART);
        try {
            return new PartFile(file);
        } catch (RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    public long size() {
        return file.size();
    }

    public long rows() {
        return footer.rows();
    }

    public int granules() {
        return footer.granules();
    }

    public Partition partition() {
        return footer.partition();
    }

    /// The row at which a granule starts. For the one past the last, the row count.
    public long firstRow(int granule) {
        return granule == 0 ? 0 : granule == granules() ? rows() : granuleStarts.get()[granule];
    }

    /// The column or index with this id, unless the part is older than it.
    public @Nullable PartStream findStream(int id) {
        return id < streams.length ? streams[id] : null;
    }

    public PartStream column(int id) {
        PartStream stream = findStream(id);
        if (stream == null) {
            throw FileErrors.damaged(file.path(), "it lacks the column with id " + id);
        }
        return stream;
    }

    @Override
    public void close() {
        file.close();
    }
}
