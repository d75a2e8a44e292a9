package io.coppice.storage.upkeep;

import io.coppice.storage.merge.MergePolicy;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.write.TableWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Decides when memtables go to files.
final class Flushes {
    private static final long ROWS = 1 << 18;
    private static final long BYTES = TableWriter.MAX_MEMORY_BYTES / 8;
    private static final Duration AGE = Duration.ofSeconds(10);

    private Flushes() {}

    /// Neighbouring memtables of one partition that are due, if any are.
    ///
    /// @param allBytes the size of all tables' memtables
    static MergePolicy.@Nullable Choice choose(
            TableVersion table,
            List<Part> partition,
            long allBytes,
            boolean keptApart,
            Instant now) {
        boolean pressed =
                table.memoryBytes() >= BYTES || allBytes >= TableWriter.MAX_MEMORY_BYTES / 2;
        for (List<Part> memtables :
                MergePolicy.stretches(partition, MemoryPart.class::isInstance)) {
            if (pressed
                    || memtables.stream().mapToLong(Part::liveRows).sum() >= ROWS
                    || memtables.getFirst().entry().written().plus(AGE).isBefore(now)) {
                return new MergePolicy.Choice(
                        MergePolicy.Reason.FLUSH, keptApart ? memtables.subList(0, 1) : memtables);
            }
        }
        return null;
    }
}
