package io.coppice.formats.output;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Scratch;
import io.coppice.formats.arrow.ArrowWriter;
import io.coppice.formats.avro.AvroWriter;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/// Gathers a result into large, flat batches, for the formats in which each batch has a cost.
final class GatheringWriter implements ResultWriter {
    private static final int FULL_ROWS = 1 << 16;
    private static final int FULL_BYTES = 4 << 20;

    private final Output output;
    private final BiConsumer<Batch, TextBuffer> batches;
    private final Consumer<TextBuffer> end;
    private final BatchBuilder pending;
    private final Scratch scratch = new Scratch();

    private GatheringWriter(
            Output output, BiConsumer<Batch, TextBuffer> batches, Consumer<TextBuffer> end) {
        this.output = output;
        this.batches = batches;
        this.end = end;
        pending = new BatchBuilder(output.fields.stream().map(Field::type).toList(), 0);
    }

    static ResultWriter arrow(Output output, boolean file) {
        ArrowWriter writer =
                new ArrowWriter(output.fields, output.settings.zone(), file, output.text);
        return new GatheringWriter(output, writer::write, writer::finish);
    }

    static ResultWriter avro(Output output) {
        AvroWriter writer = new AvroWriter(output.fields, output.settings.zone(), output.text);
        return new GatheringWriter(output, writer::write, _ -> {});
    }

    @Override
    public void write(Batch batch) {
        pending.append(batch, scratch);
        scratch.release(0);
        if (pending.rows() >= FULL_ROWS || pending.byteSize() >= FULL_BYTES) {
            writePending();
        }
    }

    private void writePending() {
        batches.accept(pending.build(), output.text);
        pending.clear();
        output.drain(false);
    }

    @Override
    public void finish(Duration elapsed, long rowsRead, long bytesRead) {
        if (pending.rows() > 0) {
            writePending();
        }
        end.accept(output.text);
        output.drain(true);
    }
}
