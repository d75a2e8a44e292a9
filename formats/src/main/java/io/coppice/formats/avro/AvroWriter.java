package io.coppice.formats.avro;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.airlift.compress.v3.Compressor;
import io.airlift.compress.v3.snappy.SnappyCompressor;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/// Writes a container file: a magic word, a map with the schema and the codec, and a marker. Each
/// block is then a count of rows, its Snappy bytes with their plain CRC-32, and the marker again.
public final class AvroWriter {
    private final List<AvroColumn> columns;
    private final byte[] marker = new byte[DataFileConstants.SYNC_SIZE];
    private final Compressor compressor = SnappyCompressor.create();
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(bytes, null);

    /// Starts the output.
    public AvroWriter(List<Field> fields, ZoneId zone, TextBuffer out) {
        columns = fields.stream().map(field -> new AvroColumn(field.type(), zone)).toList();
        ThreadLocalRandom.current().nextBytes(marker);
        try {
            encoder.writeFixed(DataFileConstants.MAGIC);
            encoder.writeLong(2);
            encoder.writeString(DataFileConstants.CODEC);
            encoder.writeString(DataFileConstants.SNAPPY_CODEC);
            encoder.writeString(DataFileConstants.SCHEMA);
            encoder.writeString(schema(fields));
            encoder.writeLong(0);
            out.append(encoded()).append(marker);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private String schema(List<Field> fields) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            AvroColumn.describeRecord(
                    "row", fields.stream().map(Field::name).toList(), columns, json);
        }
        return text.toString();
    }

    private byte[] encoded() throws IOException {
        encoder.flush();
        byte[] taken = bytes.toByteArray();
        bytes.reset();
        return taken;
    }

    /// Writes flat vectors as one block.
    public void write(Batch batch, TextBuffer out) {
        try {
            for (int row = 0; row < batch.rows(); row++) {
                for (int i = 0; i < columns.size(); i++) {
                    columns.get(i).write(batch.column(i), row, encoder);
                }
            }
            byte[] plain = encoded();
            byte[] packed = new byte[compressor.maxCompressedLength(plain.length) + Integer.BYTES];
            int length = compressor.compress(plain, 0, plain.length, packed, 0, packed.length);
            Words.putInt(packed, length, checksum(plain));
            encoder.writeLong(batch.rows());
            encoder.writeBytes(packed, 0, length + Integer.BYTES);
            out.append(encoded()).append(marker);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /// As a little-endian word reads it.
    static int checksum(byte[] plain) {
        CRC32 checksum = new CRC32();
        checksum.update(plain);
        return Integer.reverseBytes((int) checksum.getValue());
    }
}
