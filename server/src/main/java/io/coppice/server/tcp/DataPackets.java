package io.coppice.server.tcp;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.engine.spi.InputContexts;
import io.coppice.formats.block.BinaryStream;
import io.coppice.formats.block.Block;
import io.coppice.formats.block.BlockLayout;
import io.coppice.formats.block.BlockMemory;
import io.coppice.formats.block.BlockReader;
import io.coppice.server.http.Frames;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Reads a row of a client's Data packets. Each has a table's name and a block, and one without
/// columns ends the row.
final class DataPackets implements AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(100);

    /// @param table empty for the rows of an INSERT
    record Data(String table, Block block) {}

    private final PacketSocket wire;
    private final BlockLayout layout;
    private final boolean compressed;
    private final String name;
    private final MemoryBudget memory;
    private @Nullable BlockReader reader;
    private boolean ended;

    /// @param name what errors call the rows
    DataPackets(
            PacketSocket wire,
            Revision revision,
            boolean compressed,
            String name,
            MemoryBudget memory) {
        this.wire = wire;
        this.layout = new BlockLayout(revision.number(), true);
        this.compressed = compressed;
        this.name = name;
        this.memory = memory;
    }

    /// The next packet, or `null` after the last.
    ///
    /// @param meant see [BlockReader#read]
    /// @param check is run while the client is silent, and throws to end the wait
    @Nullable Data next(Function<Field, DataType> meant, Runnable check) {
        long start = System.nanoTime();
        while (!ended) {
            int type = wire.peek(TICK);
            if (type == PacketSocket.DATA) {
                Data data =
                        wire.read(stream ->
                                new Data(Hello.field(stream), reader(stream).read(meant)));
                ended = data.block().fields().isEmpty();
                return ended ? null : data;
            } else if (type == PacketSocket.CANCEL) {
                wire.skip();
                ended = true;
                throw new CoppiceException(
                        ErrorCode.QUERY_WAS_CANCELLED, "The client has cancelled the statement");
            } else if (type == PacketSocket.SCALAR) {
                // A ClickHouse server sends its constants. A query that needs one is refused for
                // the function that reads it.
                Data _ =
                        wire.read(stream ->
                                new Data(Hello.field(stream), reader(stream).read(Field::type)));
            } else if (type == PacketSocket.KEEP_ALIVE) {
                wire.skip();
            } else if (type != PacketSocket.NOTHING
                    || System.nanoTime() - start > wire.limits().patience().toNanos()) {
                throw wire.unexpected(type, wire.limits().patience());
            }
            check.run();
        }
        return null;
    }

    private BlockReader reader(BinaryStream stream) {
        if (reader == null) {
            reader =
                    new BlockReader(
                            // Some drivers put a whole block into one frame.
                            compressed
                                    ? new BinaryStream(Frames.reader(stream, BlockMemory.MOST))
                                    : stream,
                            name,
                            layout,
                            InputContexts::type,
                            memory);
        }
        return reader;
    }

    boolean hasEnded() {
        return ended;
    }

    /// Passes over the packets that a client sent before it saw that its statement had failed.
    void discard() {
        while (!ended && wire.peek(wire.limits().idle()) == PacketSocket.DATA) {
            var _ = next(Field::type, () -> {});
        }
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
        }
    }
}
