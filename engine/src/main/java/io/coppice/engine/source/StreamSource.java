package io.coppice.engine.source;

import io.coppice.core.type.Field;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.MorselReader;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.formats.input.Input;
import java.util.List;
import java.util.function.Supplier;

/// A table whose rows come as a stream of bytes in some format.
public abstract class StreamSource extends PlainSource {
    private static final long GUESSED_ROWS = 1_000_000;

    protected StreamSource(String name, List<Field> fields) {
        super(name, fields);
    }

    @Override
    public long estimatedRows() {
        return GUESSED_ROWS;
    }

    /// Pushes all rows of an input, and closes it.
    protected static void drain(Input input, QueryContext context, Supplier<Sink> sinks) {
        MorselReader<Input.Piece> reader =
                (piece, worker, sink) ->
                        piece.read(
                                worker.scratch(),
                                (rows, bytes) -> {
                                    worker.checkAlive();
                                    context.countRead(rows.batch().rows(), bytes);
                                    if (rows.batch().rows() > 0) {
                                        Sinks.pushAll(rows.batch(), worker, sink);
                                    }
                                });
        try (input) {
            context.run(input::next, () -> reader, sinks);
        }
    }
}
