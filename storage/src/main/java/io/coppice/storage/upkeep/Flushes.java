package io.coppice.storage.upkeep;

import io.coppice.storage.merge.MergePolicy;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.write.TableWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Decides when memtables go to files.
final class Flushes {
    private static final long ROWS = 1 << 18;
    private static final long BYTES = TableWriter.MAX_MEMORY_BYTES / 8;
    private static final Duration AGE = Duration.ofSeconds(10);

    private Flushes() {}

    /// Whether some of a table's memtables are to go.
    ///
    /// @param allBytes the size of all tables' memtables
    static boolean areDue(
            Collection<? extends Part> memtables, TableVersion table, long allBytes, Instant now) {
        return !memtables.isEmpty()
                && (table.memoryBytes() >= BYTES
                        || allBytes >= TableWriter.MAX_MEMORY_BYTES / 2
                        || memtables.stream().mapToLong(Part::liveRows).sum() >= ROWS
                        || memtables.stream()
                                .anyMatch(part -> part.entry().written().plus(AGE).isBefore(now)));
    }

    /// Neighbouring memtables of one partition that are due, if any are.
    static MergePolicy.@Nullable Choice choose(
            TableVersion table,
            List<Part> partition,
            long allBytes,
            boolean keptApart,
            Instant now) {
        for (List<Part> memtables :
                MergePolicy.stretches(partition, MemoryPart.class::isInstance)) {
            if (areDue(memtables, table, allBytes, now)) {
                return new MergePolicy.Choice(
                        MergePolicy.Reason.FLUSH, keptApart ? memtables.subList(0, 1) : memtables);
            }
        }
        return null;
    }
}
