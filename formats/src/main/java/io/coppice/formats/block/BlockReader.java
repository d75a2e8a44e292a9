package io.coppice.formats.block;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.JsonType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.formats.text.Cells;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/// Reads blocks that are laid out as [BlockLayout] tells. It only finds where values lie, and
/// leaves the rest to [Block].
///
/// The latest block counts against a budget, until the next is read or this is closed.
public final class BlockReader implements AutoCloseable {

    private static final int MAX_DEPTH = 64;
    private static final int LONGEST_NAME = 1 << 20;

    private final BinaryStream stream;
    private final String name;
    private final BlockLayout layout;
    private final Function<String, DataType> resolver;
    private final BlockMemory held;

    /// Blocks repeat their types, and parsing one costs more than a small block does.
    private Map<String, DataType> types = Map.of();

    /// Those of the column that is being read, in the order in which their values come.
    private final Deque<DynamicDecoder> decoders = new ArrayDeque<>();

    private int nesting;
    private long number;

    /// @param name what errors call the input
    /// @param resolver finds the type that a block names
    public BlockReader(
            BinaryStream stream,
            String name,
            BlockLayout layout,
            Function<String, DataType> resolver,
            MemoryBudget memory) {
        this.stream = stream;
        this.name = name;
        this.layout = layout;
        this.resolver = resolver;
        held = new BlockMemory(memory);
    }

    /// Reads the next block.
    ///
    /// @param meant gives the type to read a column as, which must lie in bytes as the stated one
    public Block read(Function<Field, DataType> meant) throws IOException {
        close();
        String block = name + ", block " + ++number;
        String place = block;
        long start = stream.position();
        try {
            skipInfo();
            long count = stream.count();
            long rows = stream.count();
            if (count > Cells.MAX_COLUMNS || (count == 0 && rows > 0)) {
                throw new BadBlock(
                        "it states "
                                + count
                                + " columns, and 1 to "
                                + Cells.MAX_COLUMNS
                                + " are allowed");
            }
            List<Field> fields = new ArrayList<>();
            List<RawColumn> columns = new ArrayList<>();
            Map<String, DataType> stated = new HashMap<>();
            while (fields.size() < count) {
                place = block;
                String column = text();
                place = block + ", column " + column;
                DataType named = stated.computeIfAbsent(text(), this::type);
                if (layout.hasSerializationKinds() && stream.word(1) != 0) {
                    throw new BadBlock("it is sparse, or in another layout that was not agreed on");
                }
                decoders.clear();
                DataType type = rows > 0 ? readPrefix(named) : named;
                Field field = new Field(column, meant.apply(new Field(column, type)));
                columns.add(column(type, field.type(), BlockMemory.within(rows)));
                fields.add(field);
            }
            types = stated.isEmpty() ? types : stated;
            return new Block(block, fields, columns, (int) rows, stream.position() - start);
        } catch (EOFException _) {
            throw new BadBlock("the data ends inside it").at(place);
        } catch (BadBlock bad) {
            throw bad.at(place);
        }
    }

    private void skipInfo() throws IOException {
        for (long field = layout.hasInfo() ? stream.count() : 0;
                field != 0;
                field = stream.count()) {
            if (field > 2) {
                throw new BadBlock("its info has the unknown field " + field);
            }
            long _ = stream.word(field == 1 ? 1 : Integer.BYTES);
        }
    }

    private String text() throws IOException {
        long length = stream.count();
        if (length > LONGEST_NAME) {
            throw new BadBlock("a name or a type is longer than the limit of 1 MiB");
        }
        int at = stream.take(held.use(length));
        return new String(stream.buffer(), at, (int) length, UTF_8);
    }

    DataType type(String text) {
        DataType type = types.get(text);
        try {
            type = type != null ? type : resolver.apply(text);
        } catch (CoppiceException unknown) {
            throw new BadBlock("its type cannot be read. " + unknown.getMessage());
        }
        if (depth(type) > MAX_DEPTH) {
            throw new BadBlock("its type is nested deeper than the limit of " + MAX_DEPTH);
        }
        if (type.holds(
                inner ->
                        inner.isState()
                                || inner.base() instanceof JsonType
                                || inner.isProvided())) {
            throw new BadBlock("ClickHouse's layout of " + text + " cannot be read. Send a String");
        }
        if (type.holds(inner -> inner.lowCardinality() && inner.isComposite())) {
            throw new BadBlock("an array, a map or a tuple cannot be LowCardinality");
        }
        return type;
    }

    private static int depth(DataType type) {
        return 1 + type.elements().stream().mapToInt(BlockReader::depth).max().orElse(0);
    }

    /// Reads what stands ahead of a column's values, and returns their type: JSON may come as
    /// strings.
    DataType readPrefix(DataType type) throws IOException {
        if (type.lowCardinality() && stream.word(Long.BYTES) != BlockLayout.DICTIONARY_VERSION) {
            throw new BadBlock("its dictionary has an unknown version");
        }
        if (type.describesItself()) {
            DynamicDecoder decoder = new DynamicDecoder(this, stream, type);
            if (decoder.isText()) {
                return DataType.STRING.withNullable(type.nullable());
            }
            BadBlock.unless(
                    ++nesting < MAX_DEPTH,
                    "its values are nested deeper than the limit of " + MAX_DEPTH);
            decoders.add(decoder);
            decoder.readInnerPrefixes();
            nesting--;
        }
        List<DataType> elements = new ArrayList<>();
        for (DataType element : type.elements()) {
            elements.add(readPrefix(element));
        }
        return type.withElements(elements);
    }

    RawColumn column(DataType stated, DataType type, int rows) throws IOException {
        if (stated.lowCardinality() && rows > 0) {
            return coded(type, rows);
        }
        return type.nullable() && !type.isDynamic()
                ? new RawColumn.WithNulls(bytes(rows), values(stated, type, rows))
                : values(stated, type, rows);
    }

    private RawColumn values(DataType stated, DataType type, int rows) throws IOException {
        if (stated.describesItself() && !decoders.isEmpty()) {
            return decoders.remove().read(rows);
        }
        if (type.lane() == Lane.LIST) {
            int[] offsets = ends(rows);
            return new RawColumn.Lists(
                    offsets, column(stated.element(), type.element(), offsets[rows]));
        }
        if (type.lane() == Lane.TUPLE) {
            List<RawColumn> fields = new ArrayList<>();
            for (int i = 0; i < type.elements().size(); i++) {
                fields.add(column(stated.elements().get(i), type.elements().get(i), rows));
            }
            stream.skipNBytes(fields.isEmpty() ? held.use(rows) : 0);
            return new RawColumn.Tuples(fields);
        }
        int width = BlockLayout.width(type);
        return width < 0 ? strings(rows) : new RawColumn.Fixed(type, bytes((long) rows * width));
    }

    private int[] ends(int rows) throws IOException {
        byte[] bytes = bytes((long) rows * Long.BYTES);
        int[] offsets = new int[rows + 1];
        for (int row = 0; row < rows; row++) {
            offsets[row + 1] = BlockMemory.within(Words.getLong(bytes, row * Long.BYTES));
            if (offsets[row + 1] < offsets[row]) {
                throw new BadBlock("an array ends before it starts");
            }
        }
        return offsets;
    }

    private RawColumn strings(int rows) throws IOException {
        int _ = held.use((long) rows * Integer.BYTES);
        TextBuffer text = new TextBuffer();
        int[] offsets = new int[Math.min(rows, Batch.ROWS) + 1];
        for (int row = 1; row <= rows; row++) {
            int length = held.use(stream.count());
            int at = stream.take(length);
            if (row == offsets.length) {
                offsets = Arrays.copyOf(offsets, (int) Math.min(rows + 1, 4L * row));
            }
            offsets[row] = text.append(stream.buffer(), at, at + length).size();
        }
        return new RawColumn.Strings(text.bytes(), offsets);
    }

    private RawColumn coded(DataType type, int rows) throws IOException {
        long flags = stream.word(Long.BYTES);
        if ((flags & 0xFF) > 3
                || (flags & (BlockLayout.OWN_KEYS | BlockLayout.SHARED_KEYS))
                        != BlockLayout.OWN_KEYS) {
            throw new BadBlock("its dictionary has the unknown flags " + Long.toHexString(flags));
        }
        int count = BlockMemory.within(stream.word(Long.BYTES));
        RawColumn keys = values(type, type, count);
        // They are decoded at once, and may then take eight times the room.
        int _ = held.use((long) count * Long.BYTES);
        long[] real = Bits.allSet(count, Scratch.HEAP);
        if (type.nullable() && count > 0) {
            Bits.clear(real, 0);
        }
        if (stream.word(Long.BYTES) != rows) {
            throw new BadBlock("it does not have one code for each of its " + rows + " values");
        }
        int width = 1 << (flags & 0xFF);
        return new RawColumn.Coded(
                keys.slice(0, count, real, Scratch.HEAP).withValidity(null, Scratch.HEAP),
                type.nullable(),
                bytes((long) rows * width),
                width);
    }

    byte[] bytes(long length) throws IOException {
        return stream.padded(held.use(length));
    }

    /// The type to read a column as. A block cannot tell the standard's `date` from Date32, whose
    /// range is narrower, so it takes the wanted type if that has the same name.
    public static DataType meant(DataType stated, DataType wanted) {
        DataType plain = new BlockLayout(0, false).written(wanted).stored();
        return plain.toString().equals(new BlockLayout(0, false).written(stated).toString())
                ? likeWanted(plain, wanted)
                : stated;
    }

    /// Saves a conversion that would change nothing.
    private static DataType likeWanted(DataType plain, DataType wanted) {
        return wanted.holds(type ->
                type.isState() || type.base() instanceof JsonType || type.isProvided())
                ? plain
                : wanted.stored();
    }

    @Override
    public void close() {
        held.clear();
    }
}
