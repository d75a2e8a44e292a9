package io.coppice.storage.backup;

import static java.util.Objects.requireNonNull;

import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.merge.Work;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.Reducer;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import io.coppice.storage.transfer.Detached;
import io.coppice.storage.upkeep.Moves;
import java.time.Instant;
import java.util.List;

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
        Reducer reducer = as.schema().reducer();
        for (Part part : table.parts()) {
            Part copy =
                    switch (part) {
                        case DiskPart stored ->
                                Detached.adopt(
                                        work, as.id(), stored, path -> backup.fetch(stored, path));
                        case MemoryPart memtable -> {
                            int[] live = memtable.liveNumbers();
                            transaction.appendRows(
                                    as,
                                    part.partition(),
                                    memtable.rows(
                                            live,
                                            live.length,
                                            as.schema().storedColumns(),
                                            as.schema(),
                                            Scratch.HEAP));
                            yield memtable;
                        }
                    };
            // One at a time, so that what was cold needs no room here.
            moves.apply(TableVersion.of(as, List.of(copy)), Instant.now(), work.checkCancelled());
            if (reducer != null && table.definition().isReplicated()) {
                // Replicas count their inserts together, apart from any directory's ids.
                Vector latest =
                        requireNonNull(
                                copy.statistics(reducer.sequence().id(), as.schema()).end(0, true));
                transaction.store().skipIdsTo(latest.longs(Scratch.HEAP)[0] + 1);
            }
        }
        for (Change change : table.asChanges()) {
            if (change instanceof Change.RememberToken remember) {
                transaction.stage(new Change.RememberToken(as.id(), remember.token()));
            }
        }
    }
}
