package io.coppice.engine.schedule;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.task.MemoryBudget;
import org.jspecify.annotations.Nullable;

/// Counts bytes against a limit, and against its parent's.
final class MemoryPool implements MemoryBudget {
    private final @Nullable MemoryPool parent;
    private final long limit;
    private final String limitName;
    private long used;
    private long peak;

    MemoryPool(@Nullable MemoryPool parent, long limit, String limitName) {
        this.parent = parent;
        this.limit = limit;
        this.limitName = limitName;
    }

    @Override
    public synchronized void reserve(long bytes, String purpose) {
        if (!tryReserve(bytes)) {
            MemoryPool full = parent == null || bytes > limit - used ? this : parent;
            throw new CoppiceException(
                    ErrorCode.MEMORY_LIMIT_EXCEEDED,
                    purpose
                            + " needs more memory than "
                            + full.limitName
                            + " of "
                            + (full.limit >> 20)
                            + " MiB allows. Filter out more rows, or raise the limit");
        }
    }

    @Override
    public synchronized boolean tryReserve(long bytes) {
        if (bytes > limit - used || (parent != null && !parent.tryReserve(bytes))) {
            return false;
        }
        used += bytes;
        peak = Math.max(peak, used);
        return true;
    }

    @Override
    public synchronized void release(long bytes) {
        used -= bytes;
        if (parent != null) {
            parent.release(bytes);
        }
    }

    synchronized long used() {
        return used;
    }

    synchronized long free() {
        return Math.min(limit - used, parent == null ? Long.MAX_VALUE : parent.free());
    }

    synchronized long peak() {
        return peak;
    }

    synchronized void releaseAll() {
        release(used);
    }
}
