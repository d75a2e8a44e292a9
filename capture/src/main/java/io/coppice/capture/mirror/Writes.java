package io.coppice.capture.mirror;

import io.coppice.core.expression.Column;
import io.coppice.core.vector.Batch;
import io.coppice.engine.spi.RowDeltas;
import io.coppice.storage.merge.Work;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import io.coppice.storage.write.TableWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// One transaction of a capture. It gathers rows by table, and stages them before they are read or
/// grow too many.
public final class Writes implements AutoCloseable {
    private static final long BUFFERED_BYTES =
            Math.min(64L << 20, Runtime.getRuntime().maxMemory() / 32);

    private final Store store;
    private final RowDeltas deltas;
    private final Map<Long, TableWriter> writers = new LinkedHashMap<>();
    private @Nullable Transaction transaction;
    private long bufferedBytes;

    /// For work that no materialized view follows row by row.
    public Writes(Store store) {
        this(store, new RowDeltas(_ -> null));
    }

    public Writes(Store store, RowDeltas deltas) {
        this.store = store;
        this.deltas = deltas;
    }

    /// What has happened to the current rows, for the materialized views.
    public RowDeltas deltas() {
        return deltas;
    }

    /// It begins at its first use, so that a quiet capture keeps no old files alive.
    public Transaction transaction() {
        if (transaction == null) {
            transaction = store.begin();
        }
        return transaction;
    }

    Work work() {
        return Work.serial(transaction(), () -> {});
    }

    List<Column> columns(long table) {
        return transaction().table(table).schema().columns();
    }

    /// A table with all the rows that were appended to it.
    TableVersion read(long table) {
        stage(table);
        return transaction().table(table);
    }

    /// The same, for marking rows or changing the table. A merge then waits for this transaction,
    /// and carries its marks over.
    TableVersion lock(long table) {
        deltas.lose(table);
        return lockNoting(table);
    }

    /// The same for a caller that notes in the [#deltas()] whatever rows it removes.
    TableVersion lockNoting(long table) {
        transaction().lock(table, Set.of(TableLock.MARK), () -> {});
        return read(table);
    }

    public void append(long table, StoredRows rows) {
        if (rows.size() > 0) {
            append(table, rows.toBatch(columns(table)));
        }
    }

    public void append(long table, Batch batch) {
        writers.computeIfAbsent(
                        table,
                        _ -> new TableWriter(work(), transaction().table(table).definition()))
                .append(batch);
        bufferedBytes += batch.byteSize();
        if (bufferedBytes > BUFFERED_BYTES) {
            stage();
        }
    }

    private void stage(long table) {
        try (TableWriter writer = writers.remove(table)) {
            if (writer != null) {
                writer.finish();
            }
        }
    }

    public void stage() {
        List.copyOf(writers.keySet()).forEach(this::stage);
        bufferedBytes = 0;
    }

    /// Brings in all that has been committed since the transaction began.
    public void refresh() {
        transaction().moveUp();
    }

    public void commit() {
        stage();
        transaction().commit();
    }

    @Override
    public void close() {
        writers.values().forEach(TableWriter::close);
        writers.clear();
        if (transaction != null) {
            transaction.close();
        }
    }
}
