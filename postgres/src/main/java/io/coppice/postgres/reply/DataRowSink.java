package io.coppice.postgres.reply;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.formats.output.ResultWriter;
import io.coppice.postgres.value.BinaryValues;
import io.coppice.postgres.value.Encoder;
import io.coppice.postgres.wire.BigEndian;
import io.coppice.postgres.wire.MessageSocket;
import java.time.Duration;
import java.util.List;

/// Sends the rows of a result as they come.
public final class DataRowSink implements ResultWriter {
    private final MessageSocket wire;
    private final Encoder[] encoders;
    private final Runnable beforeRow;
    private final Scratch scratch = new Scratch();

    /// Takes an encoder for each column.
    ///
    /// @param beforeRow may wait, and other messages may be sent meanwhile
    public DataRowSink(MessageSocket wire, List<Encoder> encoders, Runnable beforeRow) {
        this.wire = wire;
        this.encoders = encoders.toArray(Encoder[]::new);
        this.beforeRow = beforeRow;
    }

    @Override
    public void write(Batch batch) {
        Batch flat = batch.flat(scratch);
        for (int row = 0; row < batch.rows(); row++) {
            beforeRow.run();
            writeRow(flat, row);
        }
        scratch.release(0);
    }

    /// Sends one row of a flat batch.
    public void writeRow(Batch batch, int row) {
        TextBuffer out = wire.begin('D');
        BigEndian.int16(out, encoders.length);
        for (int i = 0; i < encoders.length; i++) {
            BinaryValues.framed(encoders[i], batch.column(i), row, out);
        }
        wire.end();
    }

    @Override
    public void finish(Duration elapsed, long rowsRead, long bytesRead) {}
}
