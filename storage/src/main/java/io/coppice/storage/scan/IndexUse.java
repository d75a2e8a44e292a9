package io.coppice.storage.scan;

import io.coppice.core.bounds.Bounds;
import io.coppice.storage.index.IndexSearch;
import io.coppice.storage.index.PartIndex;
import io.coppice.storage.part.DiskPart;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/// What one scan asks of one index beside the table's parts, and what it gains by that.
public final class IndexUse {
    private final PartIndex index;
    private final Map<Long, Optional<IndexSearch>> byPart = new HashMap<>();
    private final AtomicLong savedRows = new AtomicLong();
    private boolean denied;

    IndexUse(PartIndex index) {
        this.index = index;
    }

    public PartIndex index() {
        return index;
    }

    /// The rows of the zones that were ruled out with its help.
    public long savedRows() {
        return savedRows.get();
    }

    /// What it knows of a zone of granules, if their part has it.
    @Nullable Bounds bounds(DiskPart part, int level, int zone) {
        return byPart.computeIfAbsent(
                        part.entry().id(),
                        _ ->
                                Optional.ofNullable(part.index(index.fileName()))
                                        .filter(file -> file.index().equals(index))
                                        .map(file -> new IndexSearch(file, () -> denied = true)))
                .map(search -> search.bounds(level, zone))
                .orElse(null);
    }

    /// Follows each verdict, with the rows that it ruled out.
    void judged(long skippedRows) {
        if (denied) {
            savedRows.addAndGet(skippedRows);
            denied = false;
        }
    }
}
