package io.coppice.storage.history;

import io.coppice.storage.file.Disk;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Dropped;
import io.coppice.storage.table.RowTimes;
import io.coppice.storage.table.Transaction;
import io.coppice.storage.write.TableWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/// Decides which dropped tables are given up: those whose time is over, and the oldest while they
/// take room that is needed.
public final class DroppedTables {
    private static final int MOST_TABLES = 1000;
    private static final long LEAST_FREE_BYTES = 64L << 20;

    private DroppedTables() {}

    /// Stages the end of those that are due, and gives them.
    public static List<Dropped> giveUp(Transaction transaction, Instant now) {
        List<Dropped> all = transaction.snapshot().dropped();
        List<Dropped> due = new ArrayList<>();
        if (all.isEmpty()) {
            return due;
        }
        long time = RowTimes.of(now);
        Disk.Space space = transaction.store().space();
        long free = space.free();
        long bytes = all.stream().mapToLong(Dropped::bytes).sum();
        long memory = all.stream().mapToLong(each -> each.table().memoryBytes()).sum();
        List<Dropped> expiredFirst = new ArrayList<>(all);
        expiredFirst.sort(Comparator.comparing(each -> each.until() > time));
        for (Dropped each : expiredFirst) {
            if (each.until() <= time
                    || all.size() - due.size() > MOST_TABLES
                    || transaction.store().isFull()
                    || free < Math.max(LEAST_FREE_BYTES, Math.min(bytes, space.total() / 10))
                    || (memory > TableWriter.MAX_MEMORY_BYTES / 4
                            && each.table().memoryBytes() > 0)) {
                transaction.stage(new Change.Purge(each.table().id()));
                due.add(each);
                free += Math.min(each.bytes(), Long.MAX_VALUE - free);
                bytes -= each.bytes();
                memory -= each.table().memoryBytes();
            }
        }
        return due;
    }
}
