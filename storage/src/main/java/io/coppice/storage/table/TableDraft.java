package io.coppice.storage.table;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// One table while a [SnapshotEditor] changes it.
final class TableDraft {
    /// The table when the draft was begun.
    final TableVersion base;

    TableDefinition definition;
    InsertTokens tokens;

    private Map<Long, DiskPart> files;
    private boolean ownsFiles;
    private final Map<Long, MemoryPart> memtables;
    private final Map<String, Long> open;
    private final List<DiskPart> removed;
    private final Instant now = Instant.now();

    /// @param removed collects the files that are taken out
    TableDraft(TableVersion table, List<DiskPart> removed) {
        this.base = table;
        this.definition = table.definition();
        this.tokens = table.tokens();
        this.files = table.files;
        this.memtables = new HashMap<>(table.memtables);
        this.open = new HashMap<>(table.open);
        this.removed = removed;
    }

    static CoppiceException conflict(String cause) {
        return new CoppiceException(
                ErrorCode.ABORTED,
                cause
                        + " by another statement while this one ran. Nothing was changed: run it again");
    }

    TableVersion build() {
        return new TableVersion(definition, files, memtables, open, tokens, base.past());
    }

    private Map<Long, DiskPart> ownFiles() {
        if (!ownsFiles) {
            files = new HashMap<>(files);
            ownsFiles = true;
        }
        return files;
    }

    void redefine(TableDefinition changed) {
        definition = changed;
        open.clear();
    }

    void truncate() {
        removed.addAll(files.values());
        ownFiles().clear();
        memtables.clear();
        open.clear();
        tokens = InsertTokens.NONE;
    }

    void add(DiskPart part) {
        ownFiles().put(part.entry().id(), part);
        if (part.entry().inserted()) {
            // Later rows must not come before these.
            open.remove(part.entry().partitionId());
        }
    }

    /// The memtable that takes a partition's next rows, if it has one.
    @Nullable Long openMemtable(String partitionId) {
        return open.get(partitionId);
    }

    boolean hasMemtable(long id) {
        return memtables.containsKey(id);
    }

    void append(Change.AppendRows append) {
        MemoryPart memtable = memtables.get(append.partId());
        if (memtable == null) {
            memtable =
                    MemoryPart.empty(append.partId(), append.partition(), definition.schema(), now);
        }
        memtable = memtable.append(conformed(append, memtable.schema()), now);
        memtables.put(append.partId(), memtable);
        if (memtable.isFull()
                || !memtable.schema().columns().equals(definition.schema().columns())) {
            open.remove(append.partition().id());
        } else {
            open.put(append.partition().id(), append.partId());
        }
    }

    /// The rows with the columns of `schema`, which may have gained or lost some since.
    private Batch conformed(Change.AppendRows append, TableSchema schema) {
        List<Column> wanted = schema.storedColumns();
        if (wanted.equals(append.columns())) {
            return append.rows();
        }
        List<Vector> values = new ArrayList<>();
        for (Column column : wanted) {
            int place = append.columns().indexOf(column);
            Literal backfill = schema.backfill().get(column.id());
            if (place < 0 && backfill == null) {
                throw conflict("The table " + definition.qualifiedName() + " was altered");
            }
            values.add(
                    place >= 0
                            ? append.rows().column(place)
                            : Vectors.repeat(
                                            requireNonNull(backfill).value(),
                                            append.rows().rows(),
                                            Scratch.HEAP)
                                    .flat(Scratch.HEAP));
        }
        return new Batch(values, append.rows().rows());
    }

    /// Takes a file out of the table, and leaves it on the disk.
    DiskPart take(long partId) {
        DiskPart part = ownFiles().remove(partId);
        if (part == null) {
            throw gone();
        }
        return part;
    }

    void remove(long partId) {
        removed.add(take(partId));
    }

    void remove(Change.RemoveRows remove) {
        MemoryPart memtable = memtables.get(remove.partId());
        if (memtable == null || (remove.start() >= 0 && remove.start() != memtable.removed())) {
            throw gone();
        }
        open.remove(memtable.entry().partitionId(), remove.partId());
        keepIfLive(memtable.withoutFirst(remove.end()));
    }

    void mark(long partId, RoaringBitmap numbers) {
        MemoryPart memtable = memtables.get(partId);
        DiskPart file = files.get(partId);
        if (memtable != null) {
            keepIfLive(memtable.withMarks(numbers, now));
        } else if (file == null) {
            throw gone();
        } else {
            DiskPart marked = file.withMarks(numbers, now);
            ownFiles().put(partId, marked);
            if (marked.liveRows() == 0) {
                remove(partId);
            }
        }
    }

    private void keepIfLive(MemoryPart memtable) {
        long id = memtable.entry().id();
        if (memtable.liveRows() > 0) {
            memtables.put(id, memtable);
        } else {
            memtables.remove(id);
            open.remove(memtable.entry().partitionId(), id);
        }
    }

    private CoppiceException gone() {
        return conflict("A part of " + definition.qualifiedName() + " was removed");
    }
}
