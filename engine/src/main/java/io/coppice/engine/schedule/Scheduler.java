package io.coppice.engine.schedule;

import io.coppice.core.task.MemoryBudget;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.SpareArrays;
import java.util.ArrayDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

/// The one pool of threads for all queries, and the memory that they share.
///
/// Whoever has work starts on it alone, and pool threads join in only while a core is free. So a
/// short query never waits for a thread, and nested use cannot deadlock.
public final class Scheduler implements AutoCloseable {
    /// Deeply nested statements are bound and evaluated by recursion.
    public static final long STACK_BYTES = 16L << 20;

    private static final long MAX_KEPT_SCRATCH_BYTES = 32L << 20;

    private final int cores;
    // Nobody counts the kept arrays, so a small heap keeps fewer.
    private final long mostScratchBytes;
    private final MemoryPool memory;
    private final CpuSlots slots;
    private final SpareArrays spares;
    private final AtomicInteger busyHelpers = new AtomicInteger();
    private final ExecutorService threads =
            Executors.newCachedThreadPool(
                    Thread.ofPlatform()
                            .daemon()
                            .stackSize(STACK_BYTES)
                            .name("worker-", 1)
                            .factory());
    private final ArrayDeque<Scratch> scratches = new ArrayDeque<>();

    /// @param memoryLimit for the large allocations of all queries together
    public Scheduler(int cores, long memoryLimit) {
        this.cores = cores;
        this.mostScratchBytes = Math.min(MAX_KEPT_SCRATCH_BYTES, memoryLimit / 16 / cores);
        this.spares = new SpareArrays(memoryLimit / 8);
        this.slots = new CpuSlots(cores);
        this.memory = new MemoryPool(null, memoryLimit, "the server's limit");
    }

    /// Uses all cores, and lets queries count on 60% of the heap. The rest is for what is not
    /// counted, and for arrays that are being doubled.
    public static Scheduler forThisProcess() {
        return new Scheduler(
                Runtime.getRuntime().availableProcessors(),
                Runtime.getRuntime().maxMemory() / 10 * 6);
    }

    public int cores() {
        return cores;
    }

    /// The server's limit, for what is held outside any statement.
    public MemoryBudget budget() {
        return memory;
    }

    MemoryPool memory() {
        return memory;
    }

    SpareArrays spares() {
        return spares;
    }

    CpuSlots slots() {
        return slots;
    }

    /// Runs `work` on a pool thread, if a core is free.
    boolean tryHelp(Runnable work) {
        if (busyHelpers.get() >= cores - 1 || slots.isContended()) {
            return false;
        }
        busyHelpers.incrementAndGet();
        try {
            threads.execute(() -> {
                try {
                    work.run();
                } finally {
                    busyHelpers.decrementAndGet();
                }
            });
            return true;
        } catch (RejectedExecutionException closed) {
            busyHelpers.decrementAndGet();
            return false;
        }
    }

    /// Counts a core as free while a thread waits for another.
    void whileIdle(Runnable waiting) {
        slots.stand();
        busyHelpers.decrementAndGet();
        try {
            waiting.run();
        } finally {
            busyHelpers.incrementAndGet();
        }
    }

    synchronized Scratch borrowScratch() {
        return scratches.isEmpty() ? new Scratch() : scratches.pop();
    }

    synchronized void giveBack(Scratch scratch) {
        scratch.release(0);
        if (scratches.size() < 2 * cores && scratch.heldBytes() <= mostScratchBytes) {
            scratches.push(scratch);
        }
    }

    @Override
    public void close() {
        threads.shutdown();
    }
}
