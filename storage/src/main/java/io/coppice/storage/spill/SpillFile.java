package io.coppice.storage.spill;

import io.coppice.core.sort.SortedMerge;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.encoding.Batches;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.file.SectionReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/// Batches set aside in a temporary file: first written, then read, in order or by their sections.
/// Each is a section that holds its row count and a block for each column. Many threads may write,
/// and then many read.
public final class SpillFile implements SortedMerge.Run, AutoCloseable {
    private final Disk disk;
    private final Path path;
    private final List<DataType> types;
    private final FileAppender output;
    private final Queue<Section> unread = new ArrayDeque<>();
    private @Nullable SectionReader input;

    /// Where a batch lies in the file.
    public record Section(long offset, int length) {}

    public SpillFile(Disk disk, Path path, List<DataType> types) {
        this.disk = disk;
        this.path = path;
        this.types = types;
        this.output = FileAppender.temporary(disk, path, FileKind.SPILL);
    }

    /// Writes a batch for [#next].
    public void append(Batch batch, Scratch scratch) {
        unread.add(write(batch, scratch));
    }

    /// Writes a batch for [#read].
    public Section write(Batch batch, Scratch scratch) {
        int mark = scratch.mark();
        ByteSink bytes = new ByteSink();
        Batches.write(batch, types, bytes, scratch);
        scratch.release(mark);
        int length = bytes.seal(0);
        synchronized (this) {
            return new Section(output.append(bytes), length);
        }
    }

    public synchronized void finish() {
        output.finish(false);
    }

    @Override
    public @Nullable Batch next(Scratch scratch) {
        Section section = unread.poll();
        return section == null ? null : read(section, scratch);
    }

    public Batch read(Section section, Scratch scratch) {
        return Batches.read(types, input().read(section.offset, section.length, scratch), scratch);
    }

    private synchronized SectionReader input() {
        if (input == null) {
            input = SectionReader.open(disk, path, FileKind.SPILL);
        }
        return input;
    }

    @Override
    public synchronized void close() {
        output.close();
        if (input != null) {
            input.close();
            input = null;
        }
        try {
            disk.delete(path);
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(path, failure);
        }
    }
}
