package io.coppice.engine.schedule;

import io.coppice.core.task.MemoryBudget;

/// The memory of one growing structure, counted against its query.
public final class Reservation implements AutoCloseable {
    private static final long STEP = 256 * 1024;

    private final MemoryBudget budget;
    private final String purpose;
    private long held;

    public Reservation(MemoryBudget budget, String purpose) {
        this.budget = budget;
        this.purpose = purpose;
    }

    /// Fails if the structure has grown to a size that there is no room for.
    public void update(long bytes) {
        if (bytes > held + STEP) {
            budget.reserve(bytes - held, purpose);
            held = bytes;
        }
    }

    /// The same for a structure that can spill instead. Returns whether there was room.
    public boolean tryUpdate(long bytes) {
        if (bytes > held + STEP) {
            if (!budget.tryReserve(bytes - held)) {
                return false;
            }
            held = bytes;
        }
        return true;
    }

    @Override
    public void close() {
        clear();
    }

    /// Counts nothing any more.
    public void clear() {
        budget.release(held);
        held = 0;
    }
}
