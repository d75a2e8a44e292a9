package io.coppice.postgres.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.formats.output.ResultWriter;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.value.BinaryValues;
import io.coppice.postgres.value.Encoder;
import io.coppice.postgres.wire.BigEndian;
import io.coppice.postgres.wire.MessageSocket;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;

/// Sends the rows of COPY TO STDOUT in the format that [BinaryCutter] reads, one to a message.
public final class BinaryCopyOutput implements ResultWriter {
    private final MessageSocket wire;
    private final Encoder[] encoders;
    private final Scratch scratch = new Scratch();
    private boolean started;

    public BinaryCopyOutput(MessageSocket wire, List<Field> fields, ZoneId zone) {
        this.wire = wire;
        this.encoders =
                fields.stream()
                        .map(field ->
                                BinaryValues.of(field.type(), PostgresType.of(field.type()), zone))
                        .toArray(Encoder[]::new);
    }

    @Override
    public void write(Batch batch) {
        Vector[] columns = batch.flat(scratch).columns().toArray(Vector[]::new);
        for (int row = 0; row < batch.rows(); row++) {
            TextBuffer out = begin();
            BigEndian.int16(out, columns.length);
            for (int i = 0; i < columns.length; i++) {
                BinaryValues.framed(encoders[i], columns[i], row, out);
            }
            wire.end();
        }
        scratch.release(0);
    }

    @Override
    public void finish(Duration elapsed, long rowsRead, long bytesRead) {
        BigEndian.int16(begin(), -1);
        wire.end();
    }

    /// Clients expect the header in the message of the first row.
    private TextBuffer begin() {
        TextBuffer out = wire.begin('d');
        if (!started) {
            started = true;
            out.append(BinaryCutter.SIGNATURE.getBytes(ISO_8859_1))
                    .append(new byte[2 * Integer.BYTES]);
        }
        return out;
    }
}
