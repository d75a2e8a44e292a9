package io.coppice.core.task;

/// Counts large allocations against a limit.
public interface MemoryBudget {
    /// For work that keeps to a limit of its own.
    MemoryBudget UNLIMITED =
            new MemoryBudget() {
                @Override
                public void reserve(long bytes, String purpose) {}

                @Override
                public boolean tryReserve(long bytes) {
                    return true;
                }

                @Override
                public void release(long bytes) {}
            };

    /// Counts `bytes` more, or fails with `MEMORY_LIMIT_EXCEEDED`, naming `purpose`.
    void reserve(long bytes, String purpose);

    /// Counts `bytes` more if there is room. What can spill does so when there is none.
    boolean tryReserve(long bytes);

    void release(long bytes);
}
