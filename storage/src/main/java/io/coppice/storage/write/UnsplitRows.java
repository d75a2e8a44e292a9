package io.coppice.storage.write;

import io.coppice.core.task.Tasks;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.VectorBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Rows of several partitions that wait until there are enough to give each a batch of some size.
/// They are then dealt out on all threads.
final class UnsplitRows {
    private final PartitionRows rows;
    private final @Nullable VectorBuilder[] joined;
    private int[] partitions = {};

    /// One partition's rows, in their order.
    record Share(int partition, Batch rows) {}

    UnsplitRows(List<DataType> types) {
        rows = new PartitionRows(types);
        joined = new VectorBuilder[types.size()];
    }

    int rows() {
        return rows.rows();
    }

    long bytes() {
        return rows.bytes();
    }

    /// @param owned the same rows, if they may be kept
    /// @param numbers of each row's partition
    void add(Batch batch, BatchCopies.@Nullable Copy owned, int[] numbers, Scratch scratch) {
        int total = rows.rows() + batch.rows();
        if (total > partitions.length) {
            partitions = Arrays.copyOf(partitions, Math.max(total, 2 * partitions.length));
        }
        System.arraycopy(numbers, 0, partitions, rows.rows(), batch.rows());
        rows.add(batch, owned, scratch);
    }

    /// Gives up all rows, in flat batches of their own.
    ///
    /// @param count how many partitions there are
    List<Share> split(int count, Tasks tasks) {
        Batch all = rows.take(Integer.MAX_VALUE, Long.MAX_VALUE, joined, tasks);
        int[] sizes = new int[count];
        for (int row = 0; row < all.rows(); row++) {
            sizes[partitions[row]]++;
        }
        int[] present =
                IntStream.range(0, count).filter(partition -> sizes[partition] > 0).toArray();
        int[][] members = new int[count][];
        for (int partition : present) {
            members[partition] = new int[sizes[partition]];
        }
        for (int row = all.rows() - 1; row >= 0; row--) {
            members[partitions[row]][--sizes[partitions[row]]] = row;
        }
        Share[] shares = new Share[present.length];
        tasks.forEach(
                shares.length,
                i -> {
                    int[] own = members[present[i]];
                    shares[i] = new Share(present[i], all.gather(own, own.length, Scratch.HEAP));
                });
        return List.of(shares);
    }
}
