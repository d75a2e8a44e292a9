package io.coppice.storage.upkeep;

import io.coppice.storage.merge.MergePolicy;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableDefinition;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/// One flush or merge, in the background or for `OPTIMIZE`, as `system.merges` shows it.
public record Job(
        TableDefinition table, MergePolicy.Choice choice, Instant started, AtomicLong rowsRead) {

    public long rows() {
        return choice.inputs().stream().mapToLong(Part::liveRows).sum();
    }

    public long bytes() {
        return choice.inputs().stream().mapToLong(part -> part.entry().bytes()).sum();
    }
}
