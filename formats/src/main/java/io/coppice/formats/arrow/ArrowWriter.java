package io.coppice.formats.arrow;

import com.google.flatbuffers.FlatBufferBuilder;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.formats.block.BinaryText;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flatbuf.Block;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;

/// Writes a stream of messages: the schema, the batches, and an empty one. Each is four bytes of
/// 0xFF, the length of its metadata, that, and its body. A file is such a stream between two magic
/// words, with a footer that says where the batches are.
public final class ArrowWriter {
    static final String MAGIC = "ARROW1";

    private record Place(long start, int metadata, long body) {}

    private final List<Field> fields;
    private final ZoneId zone;
    private final boolean file;
    private final TextBuffer body = new TextBuffer();
    private final List<Place> batches = new ArrayList<>();
    private long written;

    /// Starts the output.
    ///
    /// @param zone for times whose type names none
    public ArrowWriter(List<Field> fields, ZoneId zone, boolean file, TextBuffer out) {
        this.fields = fields;
        this.zone = zone;
        this.file = file;
        if (file) {
            out.append(MAGIC + "\0\0");
            written = Long.BYTES;
        }
        FlatBufferBuilder metadata = new FlatBufferBuilder();
        Place _ =
                message(
                        metadata,
                        MessageHeader.Schema,
                        SchemaWriter.write(fields, zone, metadata),
                        out);
    }

    public void write(Batch batch, TextBuffer out) {
        BodyWriter columns = new BodyWriter(body);
        for (int i = 0; i < fields.size(); i++) {
            columns.add(fields.get(i).type(), batch.column(i), batch.rows());
        }
        FlatBufferBuilder metadata = new FlatBufferBuilder();
        batches.add(
                message(
                        metadata,
                        MessageHeader.RecordBatch,
                        columns.describe(batch.rows(), metadata),
                        out));
    }

    private Place message(FlatBufferBuilder metadata, byte kind, int header, TextBuffer out) {
        metadata.finish(
                Message.createMessage(metadata, MetadataVersion.V5, kind, header, body.size(), 0));
        byte[] bytes = metadata.sizedByteArray();
        int padding = -bytes.length & 7;
        BinaryText.word(out, -1, Integer.BYTES);
        BinaryText.word(out, (long) bytes.length + padding, Integer.BYTES);
        BinaryText.word(out.append(bytes), 0, padding);
        out.append(body.bytes(), 0, body.size());
        Place place = new Place(written, Long.BYTES + bytes.length + padding, body.size());
        written += place.metadata + place.body;
        body.clear();
        return place;
    }

    public void finish(TextBuffer out) {
        BinaryText.word(out, 0xFFFF_FFFFL, Long.BYTES);
        if (file) {
            FlatBufferBuilder footer = new FlatBufferBuilder();
            int schema = SchemaWriter.write(fields, zone, footer);
            Footer.startRecordBatchesVector(footer, batches.size());
            batches.reversed()
                    .forEach(place ->
                            Block.createBlock(footer, place.start, place.metadata, place.body));
            footer.finish(
                    Footer.createFooter(
                            footer, MetadataVersion.V5, schema, 0, footer.endVector(), 0));
            byte[] bytes = footer.sizedByteArray();
            BinaryText.word(out.append(bytes), bytes.length, Integer.BYTES);
            out.append(MAGIC);
        }
    }
}
