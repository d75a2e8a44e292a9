package io.coppice.core.aggregate;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.vector.BytesVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// The `long`s of many groups, with no object for a group. They are noted as they come, and moved
/// side by side when they are first asked for. A group's values are in no particular order.
final class GroupedLongs {
    private static final int SMALLEST_CHUNK = 64;
    private static final int LARGEST_CHUNK = 1 << 15;

    private static final class Chunk {
        final long[] values;
        final int[] groups;
        int size;

        Chunk(int capacity) {
            values = new long[capacity];
            groups = new int[capacity];
        }
    }

    private final List<Chunk> chunks = new ArrayList<>();
    private Chunk open = new Chunk(0);
    private long chunkRoom;
    private int[] counts = {};
    private int groupCount;
    private long[] arranged = {};
    private int[] starts = {0};

    void grow(int groups) {
        groupCount = Math.max(groupCount, groups);
        if (groups > counts.length) {
            counts = Arrays.copyOf(counts, States.capacity(counts.length, groups));
        }
    }

    int count(int group) {
        return counts[group];
    }

    void add(int group, long value) {
        if (open.size == open.values.length) {
            openChunk();
        }
        open.values[open.size] = value;
        open.groups[open.size++] = group;
        counts[group]++;
    }

    void add(int[] groups, long[] values, int rows) {
        for (int done = 0; done < rows; ) {
            if (open.size == open.values.length) {
                openChunk();
            }
            int count = Math.min(rows - done, open.values.length - open.size);
            System.arraycopy(values, done, open.values, open.size, count);
            System.arraycopy(groups, done, open.groups, open.size, count);
            open.size += count;
            done += count;
        }
        for (int i = 0; i < rows; i++) {
            counts[groups[i]]++;
        }
    }

    private void openChunk() {
        open = new Chunk(Math.clamp(chunkRoom, SMALLEST_CHUNK, LARGEST_CHUNK));
        keep(open);
    }

    private void keep(Chunk chunk) {
        chunks.add(chunk);
        chunkRoom += chunk.values.length;
        if (chunkRoom + arranged.length > BytesVector.MAX_BYTES) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE_ARRAY_SIZE,
                    "An aggregate keeps at most 2^31 values in memory");
        }
    }

    /// Takes over the values of another, whose group `i` becomes `targets[i]`.
    void absorb(GroupedLongs other, int[] targets) {
        for (Chunk chunk : other.chunks) {
            for (int i = 0; i < chunk.size; i++) {
                chunk.groups[i] = targets[chunk.groups[i]];
                counts[chunk.groups[i]]++;
            }
            keep(chunk);
        }
        for (int group = 0; group < other.starts.length - 1; group++) {
            for (int i = other.starts[group]; i < other.starts[group + 1]; i++) {
                add(targets[group], other.arranged[i]);
            }
        }
    }

    /// All values, each group's from its [#start] on. The caller may reorder those of a group.
    synchronized long[] arranged() {
        if (chunks.isEmpty() && starts.length > groupCount) {
            return arranged;
        }
        int[] next = new int[groupCount + 1];
        for (int group = 0; group < groupCount; group++) {
            next[group + 1] = next[group] + counts[group];
        }
        long[] all = new long[next[groupCount]];
        int[] newStarts = next.clone();
        for (int group = 0; group < starts.length - 1; group++) {
            System.arraycopy(
                    arranged, starts[group], all, next[group], starts[group + 1] - starts[group]);
            next[group] += starts[group + 1] - starts[group];
        }
        for (Chunk chunk : chunks) {
            for (int i = 0; i < chunk.size; i++) {
                all[next[chunk.groups[i]]++] = chunk.values[i];
            }
        }
        chunks.clear();
        chunkRoom = 0;
        open = new Chunk(0);
        starts = newStarts;
        arranged = all;
        return all;
    }

    /// Where a group's values start in the array that [#arranged] last gave.
    int start(int group) {
        return starts[group];
    }

    /// With the room that arranging takes.
    long byteSize() {
        return 20 * chunkRoom + 8L * arranged.length + 12L * counts.length;
    }
}
