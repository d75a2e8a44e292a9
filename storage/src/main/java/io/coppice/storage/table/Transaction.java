package io.coppice.storage.table;

import io.coppice.core.task.Tasks;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartEntry;
import io.coppice.storage.part.PartWriter;
import io.coppice.storage.part.Partition;
import io.coppice.storage.schema.TableDefinition;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// A snapshot, plus staged changes that only it sees until it commits. Closing it without a commit
/// leaves nothing behind. Several threads may stage parts at once.
public final class Transaction implements AutoCloseable {
    private final Store store;
    private final Readers.Lease lease;
    private final List<Change> changes = new ArrayList<>();
    private final List<Part> staged = new ArrayList<>();
    private Snapshot view;
    private int changesInView;
    private boolean closed;

    Transaction(Store store, Readers.Lease lease) {
        this.store = store;
        this.lease = lease;
        this.view = lease.snapshot();
    }

    public Store store() {
        return store;
    }

    /// The snapshot that it began on, with its own changes.
    public synchronized Snapshot snapshot() {
        if (changesInView < changes.size()) {
            SnapshotEditor editor = new SnapshotEditor(view);
            changes.subList(changesInView, changes.size()).forEach(editor::apply);
            view = editor.build();
            changesInView = changes.size();
        }
        return view;
    }

    /// Stages a change. One that does not fit fails at the next [#snapshot()] or at the commit.
    public synchronized void stage(Change change) {
        if (change instanceof Change.CreateTable(TableDefinition definition)) {
            definition.checkStorable();
        } else if (change instanceof Change.AlterTable alter) {
            alter.after().checkStorable();
        } else if (change instanceof Change.AddPart add) {
            staged.add(add.part());
        }
        changes.add(change);
    }

    /// Writes a part with the rows that `rows` gives to the writer, and stages it in place of
    /// `replaced`.
    ///
    /// @return the part, unless there was no row
    public @Nullable Part writePart(
            TableDefinition table,
            Partition partition,
            List<Part> replaced,
            Tasks tasks,
            Consumer<PartWriter> rows) {
        long id = store.newId();
        long arrival = replaced.stream().mapToLong(part -> part.entry().arrival()).min().orElse(id);
        int level = replaced.stream().mapToInt(part -> part.entry().level() + 1).max().orElse(0);
        Path path =
                store.partsDirectory()
                        .resolve(PartEntry.name(partition.id(), id, level) + PartEntry.SUFFIX);
        Part written = null;
        try (PartWriter writer =
                new PartWriter(store.disk(), path, table.schema(), partition, tasks)) {
            rows.accept(writer);
            if (writer.rows() > 0) {
                long bytes = writer.finish();
                written =
                        store.part(
                                new PartEntry(
                                        id,
                                        partition.id(),
                                        arrival,
                                        level,
                                        writer.rows(),
                                        bytes,
                                        Instant.now()));
                stage(new Change.AddPart(table.id(), written));
            }
        }
        replaced.forEach(part -> stage(new Change.RemovePart(table.id(), part.entry().id())));
        return written;
    }

    /// Makes all staged changes durable and visible at once, or none, and closes the transaction.
    public synchronized void commit() {
        if (closed) {
            throw new IllegalStateException("the transaction has ended");
        }
        List<Part> added = List.copyOf(staged);
        staged.clear();
        try {
            if (!changes.isEmpty()) {
                store.commit(changes, added);
            }
        } finally {
            close();
        }
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            staged.forEach(Part::delete);
            lease.leave().run();
        }
    }
}
