package io.coppice.formats.block;

import io.coppice.core.task.MemoryBudget;

/// Counts what is held of one block of a binary format, against a budget and the limit of a block.
public final class BlockMemory {
    public static final int MOST = 1 << 30;
    private static final int STEP = 1 << 20;

    private final MemoryBudget memory;
    private long used;
    private long counted;

    public BlockMemory(MemoryBudget memory) {
        this.memory = memory;
    }

    /// A count of values, each of which takes a byte at least.
    public static int within(long count) {
        if (count < 0 || count > MOST) {
            throw new BadBlock(
                    "it is larger than the limit of 1 GiB. Put fewer rows in each block");
        }
        return (int) count;
    }

    /// Counts bytes that are about to be held, and gives their number back.
    public int use(long bytes) {
        used += within(bytes);
        if (used > counted) {
            long more = within(used) - counted + STEP;
            memory.reserve(more, "a block of the data");
            counted += more;
        }
        return (int) bytes;
    }

    public void clear() {
        memory.release(counted);
        counted = 0;
        used = 0;
    }
}
