package io.coppice.formats.output;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.vector.Batch;
import java.time.Duration;

/// A format that writes one row after another.
abstract class RowWriter implements ResultWriter {
    final Output output;
    final TextBuffer text;

    /// The rows before the one being written.
    long rows;

    /// -1 unless the query has a LIMIT, and the format has asked.
    long rowsBeforeLimit = -1;

    RowWriter(Output output) {
        this.output = output;
        this.text = output.text;
    }

    abstract void writeRow(Batch batch, int row);

    void writeEnd(Duration elapsed, long rowsRead, long bytesRead) {}

    @Override
    public void write(Batch batch) {
        for (int row = 0; row < batch.rows(); row++) {
            writeRow(batch, row);
            rows++;
            output.drainIfFull();
        }
        output.drain(false);
    }

    @Override
    public void finish(Duration elapsed, long rowsRead, long bytesRead) {
        writeEnd(elapsed, rowsRead, bytesRead);
        output.drain(true);
    }
}
