package io.coppice.storage.transfer;

import static java.util.Objects.requireNonNull;

import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.file.Folders;
import io.coppice.storage.merge.Merge;
import io.coppice.storage.merge.Work;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.Reducer;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.RowTimes;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.util.List;

/// Gives one table the rows of another, without reading them: files get a second name, and marks
/// and memtables go through the log. Only the archives of a table's past are written anew.
public final class Clones {
    private Clones() {}

    /// Stages the rows of `source` for a table with the same schema.
    public static void stage(Work work, TableVersion source, TableDefinition target) {
        Transaction transaction = work.transaction();
        Store store = transaction.store();
        for (Part part : source.parts()) {
            work.checkCancelled().run();
            switch (part) {
                case MemoryPart memtable -> appendLive(transaction, memtable, target);
                case DiskPart file -> {
                    long id =
                            Detached.adopt(
                                            work,
                                            target.id(),
                                            file,
                                            path ->
                                                    Folders.writing(
                                                            path,
                                                            () ->
                                                                    store.disk()
                                                                            .link(
                                                                                    file.path(),
                                                                                    path)))
                                    .entry()
                                    .id();
                    if (RowTimes.isArchive(file)) {
                        TableVersion table = transaction.table(target.id());
                        try (Merge merge =
                                new Merge(work, table, List.of(requireNonNull(table.part(id))))) {
                            List<DiskPart> _ = merge.run();
                        }
                    }
                }
            }
            if (source.definition().isReplicated()) {
                passSequence(store, part, target);
            }
        }
    }

    public static void appendLive(
            Transaction transaction, MemoryPart memtable, TableDefinition target) {
        int[] live = memtable.liveNumbers();
        transaction.appendRows(
                target,
                memtable.partition(),
                memtable.rows(
                        live,
                        live.length,
                        target.schema().storedColumns(),
                        target.schema(),
                        Scratch.HEAP));
    }

    /// Replicas count their inserts together, apart from any directory's ids. This makes a reducer
    /// take later inserts for later than the rows of a replica's part.
    public static void passSequence(Store store, Part part, TableDefinition target) {
        Reducer reducer = target.schema().reducer();
        if (reducer != null) {
            Vector latest =
                    requireNonNull(
                            part.statistics(reducer.sequence().id(), target.schema()).end(0, true));
            store.skipIdsTo(latest.longs(Scratch.HEAP)[0] + 1);
        }
    }
}
