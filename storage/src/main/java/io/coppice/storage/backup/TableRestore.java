package io.coppice.storage.backup;

import static java.util.Objects.requireNonNull;

import io.coppice.storage.merge.Work;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Past;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import io.coppice.storage.transfer.Clones;
import io.coppice.storage.transfer.Detached;
import io.coppice.storage.upkeep.Moves;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Stages copies of a backup's tables. Indexes and projections are not copied: they follow from the
/// parts, and are built again.
public record TableRestore(Work work, Backup backup, Moves moves) {
    /// Stages one table with its rows.
    ///
    /// @param as the new table, which has the same schema
    public void stage(TableVersion table, TableDefinition as) {
        Transaction transaction = work.transaction();
        // A reducer orders rows by the ids of their inserts, so later inserts need later ids.
        transaction.store().skipIdsTo(backup.nextId());
        transaction.stage(new Change.CreateTable(as));
        TableStates.of(backup.contents(), table.id(), as.id())
                .forEach((key, value) -> transaction.stage(new Change.SetState(key, value)));
        Past past = table.past();
        Map<Long, Part> copies = new HashMap<>();
        for (Part part : table.parts()) {
            Part copy =
                    switch (part) {
                        case DiskPart stored -> fetch(stored, as);
                        case MemoryPart memtable when past != null -> appendWhole(memtable, as);
                        case MemoryPart memtable -> {
                            Clones.appendLive(transaction, memtable, as);
                            yield memtable;
                        }
                    };
            copies.put(part.entry().id(), copy);
            if (table.definition().isReplicated()) {
                Clones.passSequence(transaction.store(), copy, as);
            }
        }
        if (past != null) {
            table.allFiles()
                    .filter(part -> !copies.containsKey(part.entry().id()))
                    .forEach(part -> {
                        DiskPart copy = fetch(part, as);
                        copies.put(part.entry().id(), copy);
                        transaction.remove(as.id(), copy);
                    });
            // Memtables keep their ids, which are below those of all copies.
            transaction.stage(
                    new Change.SetPast(
                            as.id(),
                            past.copied(
                                    id -> copies.containsKey(id) ? copies.get(id).entry().id() : id,
                                    part ->
                                            (DiskPart)
                                                    requireNonNull(
                                                            copies.get(part.entry().id())))));
        }
        for (Change change : table.asChanges()) {
            if (change instanceof Change.RememberToken remember) {
                transaction.stage(new Change.RememberToken(as.id(), remember.token()));
            }
        }
    }

    private DiskPart fetch(DiskPart stored, TableDefinition as) {
        DiskPart copy = Detached.adopt(work, as.id(), stored, path -> backup.fetch(stored, path));
        // One at a time, so that what was cold needs no room here.
        moves.apply(TableVersion.of(as, List.of(copy)), Instant.now(), work.checkCancelled());
        return copy;
    }

    /// Stages a memtable in which each row keeps its number, since the table's past goes by those.
    private MemoryPart appendWhole(MemoryPart memtable, TableDefinition as) {
        Transaction transaction = work.transaction();
        long id = memtable.entry().id();
        transaction.stage(
                new Change.AppendRows(
                        as.id(),
                        id,
                        memtable.partition(),
                        memtable.schema().storedColumns(),
                        memtable.allRows()));
        transaction.stage(new Change.MarkRows(as.id(), id, memtable.marked()));
        // After this, no other rows join it.
        transaction.stage(new Change.AlterTable(as, as));
        return memtable;
    }
}
