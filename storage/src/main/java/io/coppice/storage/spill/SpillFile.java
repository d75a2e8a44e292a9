package io.coppice.storage.spill;

import io.coppice.core.sort.SortedMerge;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.encoding.Batches;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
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

/// Batches set aside in a temporary file: written once, then read once in order. Each is a section
/// that holds its row count and a block for each column.
public final class SpillFile implements SortedMerge.Run, AutoCloseable {
    private final Disk disk;
    private final Path path;
    private final List<DataType> types;
    private final FileAppender output;
    private final Queue<Integer> lengths = new ArrayDeque<>();
    private @Nullable SectionReader input;
    private long position = FileKind.HEADER_BYTES;

    public SpillFile(Disk disk, Path path, List<DataType> types) {
        this.disk = disk;
        this.path = path;
        this.types = types;
        this.output = new FileAppender(disk, path, FileKind.SPILL);
    }

    public void append(Batch batch, Scratch scratch) {
        int mark = scratch.mark();
        ByteSink section = new ByteSink();
        Batches.write(batch, types, section, scratch);
        lengths.add(section.seal(0));
        output.append(section);
        scratch.release(mark);
    }

    public void finish() {
        output.finish(false);
    }

    @Override
    public @Nullable Batch next(Scratch scratch) {
        Integer length = lengths.poll();
        if (length == null) {
            return null;
        }
        if (input == null) {
            input = SectionReader.open(disk, path, FileKind.SPILL);
        }
        ByteSource section = input.read(position, length, scratch);
        position += length;
        return Batches.read(types, section, scratch);
    }

    @Override
    public void close() {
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
