package io.coppice.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStream;
import io.airlift.compress.v3.MalformedInputException;
import io.airlift.compress.v3.snappy.SnappyDecompressor;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.block.BadBlock;
import io.coppice.formats.block.BinaryStream;
import io.coppice.formats.block.BlockMemory;
import io.coppice.formats.block.TypedRows;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.jspecify.annotations.Nullable;

/// Reads what [AvroWriter] describes. One thread takes a block, and any unpacks and decodes it.
public final class AvroReader implements TypedRows {
    private static final List<String> CODECS = List.of("null", "snappy", "deflate", "zstandard");

    private final BinaryStream stream;
    private final String name;
    private final MemoryBudget memory;
    private final BlockMemory held;
    private final AvroValues outer;
    private final List<Field> fields = new ArrayList<>();
    private final List<AvroField> columns = new ArrayList<>();
    private String codec = "null";
    private byte[] marker = {};
    private long number;

    /// Reads the header.
    ///
    /// @param wanted the type that each column is to become, by its name, or Nothing
    public AvroReader(
            BinaryStream stream,
            String name,
            Function<String, DataType> wanted,
            MemoryBudget memory)
            throws IOException {
        this.stream = stream;
        this.name = name;
        this.memory = memory;
        held = new BlockMemory(memory);
        outer = new AvroValues(stream, held);
        try {
            if (stream.hasMore()) {
                header(wanted);
            }
        } catch (EOFException _) {
            throw new BadBlock("the data ends inside it").at(name + ", header");
        } catch (BadBlock bad) {
            throw bad.at(name + ", header");
        }
    }

    private void header(Function<String, DataType> wanted) throws IOException {
        BadBlock.unless(
                Arrays.equals(outer.bytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC),
                "it is no container file of Avro's");
        Map<String, String> facts = new HashMap<>();
        for (int count = outer.items(); count > 0; count = outer.items()) {
            for (int i = 0; i < count; i++) {
                facts.put(
                        new String(outer.bytes(outer.number()), UTF_8),
                        new String(outer.bytes(outer.number()), UTF_8));
            }
        }
        marker = outer.bytes(DataFileConstants.SYNC_SIZE);
        codec = facts.getOrDefault(DataFileConstants.CODEC, codec);
        BadBlock.unless(
                CODECS.contains(codec),
                "its codec is "
                        + codec
                        + ", and only these are read: "
                        + String.join(", ", CODECS));
        Schema schema = parse(facts.getOrDefault(DataFileConstants.SCHEMA, ""));
        BadBlock.unless(
                schema.getType() == Schema.Type.RECORD && !schema.getFields().isEmpty(),
                "its rows are no records with fields");
        AvroField.Finder finder = new AvroField.Finder();
        for (Schema.Field field : schema.getFields()) {
            columns.add(finder.of(field.schema(), wanted.apply(field.name()), 1));
            fields.add(new Field(field.name(), columns.getLast().type()));
        }
    }

    private static Schema parse(String text) {
        try {
            return new Schema.Parser(NameValidator.NO_VALIDATION)
                    .setValidateDefaults(false)
                    .parse(text);
        } catch (RuntimeException invalid) {
            throw new BadBlock("its schema is not valid: " + invalid.getMessage());
        }
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public @Nullable Group next() throws IOException {
        if (!stream.hasMore()) {
            return null;
        }
        held.clear();
        String place = name + ", block " + ++number;
        try {
            int rows = BlockMemory.within(outer.number());
            byte[] packed = outer.bytes(outer.number());
            BadBlock.unless(
                    Arrays.equals(outer.bytes(marker.length), marker),
                    "it does not end with the file's marker");
            return new Group() {
                @Override
                public long bytes() {
                    return packed.length;
                }

                @Override
                public void read(List<Integer> wanted, Scratch scratch, Consumer<Batch> taker) {
                    decode(place, packed, rows, wanted, scratch, taker);
                }
            };
        } catch (EOFException _) {
            throw new BadBlock("the data ends inside it").at(place);
        } catch (BadBlock bad) {
            throw bad.at(place);
        }
    }

    private void decode(
            String block,
            byte[] packed,
            int rows,
            List<Integer> wanted,
            Scratch scratch,
            Consumer<Batch> taker) {
        BlockMemory unpacked = new BlockMemory(memory);
        BlockMemory decoded = new BlockMemory(memory);
        int column = -1;
        try (InputStream plain = unpack(packed, unpacked)) {
            BinaryStream bytes = new BinaryStream(plain);
            AvroValues in = new AvroValues(bytes, decoded);
            int mark = scratch.mark();
            for (int done = 0; done < rows; done += Batch.ROWS) {
                int count = Math.min(Batch.ROWS, rows - done);
                List<VectorBuilder> builders =
                        columns.stream()
                                .map(each -> new VectorBuilder(each.type(), count, scratch))
                                .toList();
                for (int row = 0; row < count; row++) {
                    for (column = 0; column < builders.size(); column++) {
                        columns.get(column).reading().read(in, builders.get(column));
                    }
                }
                column = -1;
                taker.accept(
                        new Batch(
                                wanted.stream().map(i -> builders.get(i).build()).toList(), count));
                scratch.release(mark);
                decoded.clear();
            }
            BadBlock.unless(!bytes.hasMore(), "it has more bytes than its rows");
        } catch (IOException | MalformedInputException _) {
            throw new BadBlock("it is damaged").at(block);
        } catch (BadBlock bad) {
            throw bad.at(column < 0 ? block : block + ", column " + fields.get(column).name());
        } finally {
            unpacked.clear();
            decoded.clear();
        }
    }

    private InputStream unpack(byte[] packed, BlockMemory unpacked) throws IOException {
        InputStream bytes = new ByteArrayInputStream(packed);
        return switch (codec) {
            case "snappy" -> new ByteArrayInputStream(unsnapped(packed, unpacked));
            case "zstandard" -> new ZstdInputStream(bytes);
            case "deflate" ->
                    new InflaterInputStream(bytes, new Inflater(true)) {
                        @Override
                        public void close() {
                            inf.end();
                        }
                    };
            default -> bytes;
        };
    }

    private static byte[] unsnapped(byte[] packed, BlockMemory unpacked) throws IOException {
        int length = packed.length - Integer.BYTES;
        BadBlock.unless(length > 0, "it is damaged");
        byte[] plain =
                new byte[unpacked.use(new BinaryStream(new ByteArrayInputStream(packed)).count())];
        try {
            int _ =
                    SnappyDecompressor.create()
                            .decompress(packed, 0, length, plain, 0, plain.length);
        } catch (IllegalArgumentException _) {
            throw new BadBlock("it is damaged");
        }
        BadBlock.unless(
                AvroWriter.checksum(plain) == Words.getInt(packed, length),
                "its checksum does not match");
        return plain;
    }

    @Override
    public void close() {
        held.clear();
    }
}
