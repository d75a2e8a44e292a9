package io.coppice.formats.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.core.task.MemoryBudget;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.block.BadBlock;
import io.coppice.formats.block.BinaryStream;
import io.coppice.formats.block.Block;
import io.coppice.formats.block.BlockMemory;
import io.coppice.formats.block.TypedRows;
import java.io.EOFException;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.flatbuf.Schema;
import org.jspecify.annotations.Nullable;

/// Reads what [ArrowWriter] describes. A file is read as the stream inside it, so it needs no
/// seeking.
public final class ArrowReader implements TypedRows {
    private static final int LONGEST_METADATA = 64 << 20;
    private static final long CONTINUATION = 0xFFFF_FFFFL;

    private interface Step<T extends @Nullable Object> {
        T take() throws IOException;
    }

    private final BinaryStream stream;
    private final String name;
    private final BlockMemory held;
    private final BlockMemory heldEntries;
    private final Map<Long, ArrowField> coded = new HashMap<>();
    private final Map<Long, Vector> dictionaries = new HashMap<>();
    private final List<ArrowField> columns;
    private boolean file;
    private boolean ended;
    private long number;
    private @Nullable Block block;
    private int taken;

    /// Reads the schema.
    ///
    /// @param wanted the type that each column is to become, by its name, or Nothing
    public ArrowReader(
            BinaryStream stream,
            String name,
            Function<String, DataType> wanted,
            MemoryBudget memory)
            throws IOException {
        this.stream = stream;
        this.name = name;
        held = new BlockMemory(memory);
        heldEntries = new BlockMemory(memory);
        columns = placed(name + ", schema", () -> schema(wanted));
        columns.forEach(this::noteDictionaries);
    }

    private void noteDictionaries(ArrowField field) {
        if (field.dictionary() != null) {
            coded.putIfAbsent(field.dictionary().id(), field.with(field.type(), null));
            if (!requireNonNull(coded.get(field.dictionary().id())).type().equals(field.type())) {
                throw new BadBlock("fields of two types share a dictionary").at(name + ", schema");
            }
        }
        field.children().forEach(this::noteDictionaries);
    }

    private static <T extends @Nullable Object> T placed(String place, Step<T> step)
            throws IOException {
        try {
            return step.take();
        } catch (EOFException _) {
            throw new BadBlock("the data ends inside it").at(place);
        } catch (BadBlock bad) {
            throw bad.at(place);
        } catch (IndexOutOfBoundsException
                | IllegalArgumentException
                | BufferUnderflowException
                | NegativeArraySizeException _) {
            // FlatBuffers follows offsets without checking them.
            throw new BadBlock("its metadata is damaged. Is it in Arrow's format?").at(place);
        }
    }

    private List<ArrowField> schema(Function<String, DataType> wanted) throws IOException {
        if (stream.peek() == ArrowWriter.MAGIC.charAt(0)) {
            file = true;
            BadBlock.unless(
                    new String(stream.readNBytes(Long.BYTES), UTF_8).startsWith(ArrowWriter.MAGIC),
                    "it is not in Arrow's format");
        }
        Message message = message();
        if (message == null) {
            return List.of();
        }
        Schema schema = new Schema();
        BadBlock.unless(
                message.headerType() == MessageHeader.Schema && message.header(schema) != null,
                "it is not in Arrow's format");
        return SchemaReader.read(schema, wanted);
    }

    /// A stream may end after any message, and a file only after the empty one.
    private @Nullable Message message() throws IOException {
        long length = ended || (!file && !stream.hasMore()) ? 0 : stream.word(Integer.BYTES);
        length = length == CONTINUATION ? stream.word(Integer.BYTES) : length;
        BadBlock.unless(
                length <= LONGEST_METADATA,
                "its metadata is longer than the limit of 64 MiB. Is it in Arrow's format?");
        if (length == 0) {
            BadBlock.unless(
                    ended || file || !stream.hasMore(), "more data follows the end of the stream");
            ended = true;
            return null;
        }
        return Message.getRootAsMessage(
                ByteBuffer.wrap(stream.padded((int) length), 0, (int) length));
    }

    @Override
    public List<Field> fields() {
        return columns.stream().map(column -> new Field(column.name(), column.type())).toList();
    }

    @Override
    public @Nullable Group next() throws IOException {
        while (block == null || taken == block.rows()) {
            String place = name + ", batch " + ++number;
            block = ArrowReader.<@Nullable Block>placed(place, () -> batch(place));
            taken = 0;
            if (block == null) {
                return null;
            }
        }
        Group group = block.group(taken);
        taken += block.batchRows(taken);
        return group;
    }

    private @Nullable Block batch(String place) throws IOException {
        for (Message message = message(); message != null; message = message()) {
            held.clear();
            byte[] body = stream.padded(BlockMemory.within(message.bodyLength()));
            RecordBatch batch = new RecordBatch();
            DictionaryBatch entries = new DictionaryBatch();
            if (message.headerType() == MessageHeader.RecordBatch
                    && message.header(batch) != null) {
                int rows = held.use(batch.length());
                BodyReader reader = new BodyReader(batch, body, dictionaries, held);
                return new Block(
                        place,
                        fields(),
                        columns.stream().map(column -> reader.column(column, rows, false)).toList(),
                        rows,
                        body.length);
            }
            BadBlock.unless(
                    message.headerType() == MessageHeader.DictionaryBatch
                            && message.header(entries) != null
                            && entries.data() != null,
                    "it is neither rows nor a dictionary");
            take(entries, body);
        }
        return null;
    }

    private void take(DictionaryBatch entries, byte[] body) {
        ArrowField field = coded.get(entries.id());
        if (field == null) {
            throw new BadBlock("a dictionary belongs to no field");
        }
        int rows = held.use(entries.data().length());
        VectorBuilder all = new VectorBuilder(field.type(), rows);
        Vector before = dictionaries.get(entries.id());
        if (entries.isDelta() && before != null) {
            all.append(before, Scratch.HEAP);
        }
        all.append(
                new BodyReader(entries.data(), body, dictionaries, held)
                        .column(field, rows, false)
                        .slice(0, rows, null, Scratch.HEAP),
                Scratch.HEAP);
        dictionaries.put(entries.id(), all.build());
        heldEntries.clear();
        int _ = heldEntries.use(dictionaries.values().stream().mapToLong(Vector::byteSize).sum());
    }

    @Override
    public void close() {
        held.clear();
        heldEntries.clear();
    }
}
