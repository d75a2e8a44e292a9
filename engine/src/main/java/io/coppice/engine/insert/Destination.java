package io.coppice.engine.insert;

import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.merge.Work;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.write.BatchCopies;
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
                                write(check.admit(chunk), null);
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
        if (unique == null) {
            write(batch, null);
        } else {
            unique.append(batch);
        }
    }

    /// Copies rows for [#adopt], on any thread.
    BatchCopies.Copy copy(Batch batch, Scratch scratch) {
        return writer.copies().of(batch, scratch);
    }

    void adopt(BatchCopies.Copy copy) {
        if (unique == null) {
            write(copy.batch(), copy);
        } else {
            unique.append(copy.batch());
        }
    }

    /// @param owned the same rows, if the table may keep them
    private void write(Batch batch, BatchCopies.@Nullable Copy owned) {
        rows += batch.rows();
        if (fingerprint != null && batch.rows() > 0) {
            fingerprint.add(batch);
        }
        if (keepsRows && owned != null && views == null) {
            writer.adopt(owned);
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
