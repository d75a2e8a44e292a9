package io.coppice.formats.input;

import static java.util.Objects.requireNonNull;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.block.BinaryStream;
import io.coppice.formats.block.Block;
import io.coppice.formats.block.BlockLayout;
import io.coppice.formats.block.BlockReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The Native format. One thread reads a block, and each batch of it is a piece that any decodes.
final class NativeInput implements Input {
    private final BinaryStream stream;
    private final BlockReader reader;
    private final String name;
    private final ColumnMatcher matcher;
    private final FormatSettings settings;
    private @Nullable Block block;
    private @Nullable Adaptation adaptation;
    private int taken;

    NativeInput(InputStream data, String name, ColumnMatcher matcher, InputContext context) {
        stream = new BinaryStream(data);
        reader = new BlockReader(stream, name, BlockLayout.FILE, context.types(), context.memory());
        this.name = name;
        this.matcher = matcher;
        settings = context.settings();
    }

    /// The columns of the first block, or none if there is no data at all.
    static List<Field> describe(InputStream data, String name, InputContext context)
            throws IOException {
        BinaryStream stream = new BinaryStream(data);
        try (BlockReader reader =
                new BlockReader(
                        stream, name, BlockLayout.FILE, context.types(), context.memory())) {
            return stream.hasMore() ? reader.read(Field::type).fields() : List.of();
        }
    }

    @Override
    public @Nullable Piece next() {
        try {
            while (block == null || taken == block.rows()) {
                if (!stream.hasMore()) {
                    return null;
                }
                Block next = reader.read(this::meant);
                if (block == null || !next.fields().equals(block.fields())) {
                    adaptation = new Adaptation(name, next.fields(), _ -> false, matcher, settings);
                }
                block = next;
                taken = 0;
            }
        } catch (IOException failure) {
            throw ChunkReader.unreadable(name, failure);
        }
        Block whole = block;
        Adaptation fitting = requireNonNull(adaptation);
        int from = taken;
        taken += whole.batchRows(from);
        long bytes = whole.group(from).bytes();
        return (scratch, rows) ->
                rows.accept(
                        fitting.apply(whole.batch(fitting.needed(), from, scratch), scratch),
                        bytes);
    }

    private DataType meant(Field stated) {
        int index = matcher.field(stated.name());
        return index < 0
                ? stated.type()
                : BlockReader.meant(stated.type(), matcher.fields().get(index).type());
    }

    @Override
    public void close() {
        reader.close();
    }
}
