package io.coppice.storage.upkeep;

import io.coppice.storage.merge.MergePolicy;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.upkeep.Chores.Chore;
import io.coppice.storage.upkeep.Chores.Duty;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/// Makes the [Moves] that are due, and deletes the objects that are left over.
record ColdUpkeep(Store store, Moves moves, Chores chores) {
    private static final Duration MOVE_CHECK = Duration.ofSeconds(5);
    private static final Duration SHORTEST_STAY = Duration.ofSeconds(10);

    /// @param mergedBytes the largest merge that may still come, or 0 if none will
    void run(long maxBytes, long mergedBytes, Instant now) {
        if (store.cold().disks().isEmpty()) {
            return;
        }
        for (TableVersion table : store.peek().unorderedTables()) {
            Chore chore = new Chore(Duty.MOVE, table.id(), "");
            if (!table.parts().isEmpty()
                    && !moves.areStopped(table.id())
                    && chores.isDue(chore, now)) {
                // Each in a transaction of its own, so that no files are kept alive for long.
                ready(chore, maxBytes, mergedBytes, now)
                        .forEach((id, disk) ->
                                chores.attempt(
                                        chore,
                                        now,
                                        work -> {
                                            if (work.transaction().table(table.id()).part(id)
                                                    instanceof DiskPart part) {
                                                store.cold()
                                                        .move(part, disk, work.checkCancelled());
                                            }
                                            return false;
                                        }));
                chores.postpone(chore, now.plus(MOVE_CHECK));
            }
        }
        boolean _ =
                chores.attempt(
                        new Chore(Duty.SWEEP, 0, ""),
                        now,
                        work -> {
                            work.transaction().close();
                            store.sweep(work.checkCancelled());
                            return false;
                        });
    }

    /// The disks of the parts that are to move, by their ids. A new part waits until no merge wants
    /// it, so that its rows are sent only once.
    private Map<Long, String> ready(Chore chore, long maxBytes, long mergedBytes, Instant now) {
        Map<Long, String> ready = new LinkedHashMap<>();
        boolean _ =
                chores.attempt(
                        chore,
                        now,
                        work -> {
                            TableVersion table = work.transaction().table(chore.tableId());
                            moves.due(table, now, work.checkCancelled())
                                    .forEach((part, disk) -> {
                                        if (part.entry().bytes() <= maxBytes
                                                && part.entry()
                                                        .written()
                                                        .plus(SHORTEST_STAY)
                                                        .isBefore(now)
                                                && !awaitsMerge(table, part, mergedBytes, now)) {
                                            ready.put(part.entry().id(), disk);
                                        }
                                    });
                            return false;
                        });
        return ready;
    }

    private boolean awaitsMerge(TableVersion table, DiskPart part, long mergedBytes, Instant now) {
        String partition = part.entry().partitionId();
        MergePolicy.Choice choice =
                mergedBytes == 0
                                || store.mergesStopped(table.id())
                                || !chores.isDue(new Chore(Duty.MERGE, table.id(), partition), now)
                        ? null
                        : MergePolicy.choose(table, table.partition(partition), mergedBytes, now);
        // A merge that lacks room must not hold up the moves that would make some.
        return choice != null
                && choice.inputs().contains(part)
                && store.space().free()
                        >= 2
                                * choice.inputs().stream()
                                        .mapToLong(input -> input.entry().bytes())
                                        .sum();
    }
}
