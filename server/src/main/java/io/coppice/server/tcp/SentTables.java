package io.coppice.server.tcp;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.spi.SentTable;
import io.coppice.formats.block.Block;
import io.coppice.formats.block.BlockMemory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/// The external tables that follow a query. They stay in memory until it ends.
final class SentTables implements AutoCloseable {
    private static final String UNNAMED = "_data";
    private static final int MOST_TABLES = 1000;

    private record Growing(List<Field> fields, BatchBuilder rows) {}

    private final Map<String, Growing> tables = new HashMap<>();
    private final Reservation memory;
    private long bytes;

    SentTables(MemoryBudget budget) {
        memory = new Reservation(budget, "the external tables of a query");
    }

    void add(DataPackets.Data data) {
        String name = data.table().isEmpty() ? UNNAMED : data.table();
        Block block = data.block();
        Growing table =
                tables.computeIfAbsent(
                        name,
                        _ ->
                                new Growing(
                                        block.fields(),
                                        new BatchBuilder(
                                                block.fields().stream().map(Field::type).toList(),
                                                0)));
        if (!table.fields.equals(block.fields())) {
            throw new CoppiceException(
                    ErrorCode.INCOMPATIBLE_COLUMNS,
                    "The blocks of the external table " + name + " differ in their columns");
        }
        List<Integer> all = IntStream.range(0, table.fields.size()).boxed().toList();
        for (int from = 0; from < block.rows(); from += Batch.ROWS) {
            bytes -= table.rows.byteSize();
            table.rows.append(block.batch(all, from, Scratch.HEAP), Scratch.HEAP);
            bytes += table.rows.byteSize();
            memory.update(bytes);
        }
        if (tables.size() > MOST_TABLES || bytes > BlockMemory.MOST) {
            throw new CoppiceException(
                    ErrorCode.TOO_MANY_ROWS_OR_BYTES,
                    "A query may have 1,000 external tables, of 1 GiB together. Insert the rows into a temporary table");
        }
    }

    Map<String, SentTable> build() {
        Map<String, SentTable> built = new HashMap<>();
        tables.forEach(
                (name, table) -> built.put(name, new SentTable(table.fields, table.rows.build())));
        return built;
    }

    @Override
    public void close() {
        memory.close();
    }
}
