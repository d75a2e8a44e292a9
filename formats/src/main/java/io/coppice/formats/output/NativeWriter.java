package io.coppice.formats.output;

import io.coppice.core.vector.Batch;
import io.coppice.formats.block.BlockLayout;
import io.coppice.formats.block.BlockWriter;
import java.time.Duration;

/// ClickHouse's columnar format: blocks, laid out as [BlockLayout] tells.
final class NativeWriter implements ResultWriter {
    private final Output output;
    private final BlockWriter pending;

    NativeWriter(Output output) {
        this.output = output;
        pending = new BlockWriter(output.fields, BlockLayout.of(output.settings));
    }

    @Override
    public void write(Batch batch) {
        pending.append(batch);
        if (pending.isFull()) {
            pending.drainTo(output.text);
            output.drain(false);
        }
    }

    @Override
    public void finish(Duration elapsed, long rowsRead, long bytesRead) {
        if (pending.rows() > 0) {
            pending.drainTo(output.text);
        }
        output.drain(true);
    }
}
