package io.coppice.storage.table;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/// The tables for which one kind of background work is stopped.
public final class Stops {
    private final Set<Long> tables = ConcurrentHashMap.newKeySet();
    private volatile boolean all;

    /// Stops or resumes it for one table or, with null, for all.
    public void set(@Nullable Long tableId, boolean stopped) {
        if (tableId == null) {
            all = stopped;
            tables.clear();
        } else if (stopped) {
            tables.add(tableId);
        } else {
            tables.remove(tableId);
        }
    }

    public boolean covers(long tableId) {
        return all || tables.contains(tableId);
    }
}
