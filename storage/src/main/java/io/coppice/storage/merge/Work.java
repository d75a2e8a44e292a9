package io.coppice.storage.merge;

import io.coppice.core.task.MemoryBudget;
import io.coppice.core.task.Tasks;
import io.coppice.storage.table.Transaction;

/// What a writer works with.
///
/// @param checkCancelled runs for each granule, and throws to give up
public record Work(
        Transaction transaction, Tasks tasks, MemoryBudget memory, Runnable checkCancelled) {

    /// For a thread of its own. Its sorts have their own limit.
    public static Work serial(Transaction transaction, Runnable checkCancelled) {
        return new Work(transaction, Tasks.SERIAL, MemoryBudget.UNLIMITED, checkCancelled);
    }
}
