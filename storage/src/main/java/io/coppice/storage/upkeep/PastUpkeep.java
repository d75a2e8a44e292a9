package io.coppice.storage.upkeep;

import io.coppice.storage.history.Archiver;
import io.coppice.storage.history.DroppedTables;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.upkeep.Chores.Chore;
import io.coppice.storage.upkeep.Chores.Duty;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Predicate;

/// Compacts and expires the histories of tables, and gives up dropped tables.
final class PastUpkeep {
    private static final Duration PURGE_CHECK = Duration.ofMillis(250);

    private final Store store;
    private final Chores chores;
    volatile Runnable afterPurge = () -> {};

    PastUpkeep(Store store, Chores chores) {
        this.store = store;
        this.chores = chores;
    }

    void archive(long maxBytes, Instant now) {
        for (TableVersion table : store.peek().unorderedTables()) {
            if (table.past() != null) {
                boolean _ = archive(table.id(), now, archiver -> archiver.expire(now));
                boolean changed = true;
                while (changed) {
                    changed =
                            archive(
                                    table.id(),
                                    now,
                                    archiver ->
                                            archiver.archive(
                                                    Math.min(maxBytes, store.space().free() / 4)));
                }
            }
        }
    }

    private boolean archive(long tableId, Instant now, Predicate<Archiver> step) {
        return chores.attempt(
                new Chore(Duty.ARCHIVE, tableId, ""),
                now,
                work -> {
                    TableVersion table = work.transaction().table(tableId);
                    boolean changed = table.past() != null && step.test(new Archiver(work, table));
                    work.transaction().commit();
                    return changed;
                });
    }

    void purge(Instant now) {
        Chore chore = new Chore(Duty.PURGE, 0, "");
        if (chores.isDue(chore, now) && !store.peek().dropped().isEmpty()) {

            boolean _ =
                    chores.attempt(
                            chore,
                            now,
                            work -> {
                                boolean any =
                                        !DroppedTables.giveUp(work.transaction(), now).isEmpty();
                                work.transaction().commit();
                                if (any) {
                                    afterPurge.run();
                                }
                                return any;
                            });
            chores.postpone(chore, now.plus(PURGE_CHECK));
        }
    }
}
