package io.coppice.engine.insert;

import io.coppice.core.vector.Batch;
import io.coppice.storage.merge.Work;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.write.TableWriter;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Where one statement's whole rows go: past the unique key, into the table, and to its
/// materialized views. One thread uses it at a time.
public final class Destination implements AutoCloseable {
    private final TableWriter writer;
    private final boolean keepsRows;
    private final @Nullable Chunks unique;
    private final @Nullable Chunks views;
    private long rows;
    private @Nullable Fingerprint fingerprint;

    /// @param conflicts absent if the keys are known to be free
    /// @param feed takes the rows that were written, flat and in large pieces
    public Destination(
            Work work,
            TableDefinition table,
            boolean keepsRows,
            @Nullable Conflicts conflicts,
            @Nullable Consumer<Batch> feed) {
        this.writer = new TableWriter(work, table);
        this.keepsRows = keepsRows;
        this.views =
                feed == null
                        ? null
                        : new Chunks(
                                table.schema().types(),
                                work.memory(),
                                (chunk, _) -> feed.accept(chunk));
        if (conflicts == null || table.schema().uniqueKey().isEmpty()) {
            unique = null;
        } else {
            UniqueRows check = new UniqueRows(work.transaction(), table.id(), conflicts);
            unique =
                    new Chunks(
                            table.schema().types(),
                            work.memory(),
                            (chunk, last) -> {
                                write(check.admit(chunk), false);
                                if (!last) {
                                    // The next chunk's keys must be looked up among these too.
                                    writer.flush();
                                }
                            });
        }
    }

    /// Follows the rows that are written from now on.
    public Fingerprint fingerprint() {
        fingerprint = new Fingerprint();
        return fingerprint;
    }

    public void append(Batch batch) {
        append(batch, false);
    }

    /// @param owned whether the batch is flat, and may be kept
    void append(Batch batch, boolean owned) {
        if (unique == null) {
            write(batch, owned);
        } else {
            unique.append(batch);
        }
    }

    private void write(Batch batch, boolean owned) {
        rows += batch.rows();
        if (fingerprint != null && batch.rows() > 0) {
            fingerprint.add(batch);
        }
        if (keepsRows && owned) {
            writer.adopt(batch);
        } else if (keepsRows) {
            writer.append(batch);
        }
        if (views != null) {
            views.append(batch);
        }
    }

    /// Stages what is left, and returns how many rows were written in all.
    public long finish() {
        if (unique != null) {
            unique.finish();
        }
        writer.finish();
        if (views != null) {
            views.finish();
        }
        return rows;
    }

    public List<String> partitionIds() {
        return writer.partitionIds();
    }

    public boolean wroteFiles() {
        return writer.wroteFiles();
    }

    @Override
    public void close() {
        try (writer;
                unique;
                views) {
            // Each gives its memory back.
        }
    }
}
