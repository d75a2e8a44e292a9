package io.coppice.core.sort;

import io.coppice.core.task.Tasks;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/// [Sorter] on several threads: [Splitters] from a sample cut the rows into ranges, and each range
/// is sorted in the cache.
public final class ParallelSorter {
    private static final int RANGE_ROWS = 1 << 15;
    private static final int MOST_RANGES = 512;

    private ParallelSorter() {}

    /// The row numbers 0 to `count - 1`, in the order of the keys. Rows that tie keep their order.
    public static int[] sort(List<SortOrder> orders, List<Vector> keys, int count, Tasks tasks) {
        if (count < 4 * RANGE_ROWS || orders.isEmpty()) {
            return Sorter.sort(orders, keys, count, Scratch.HEAP);
        }
        Batch rows = new Batch(keys.subList(0, orders.size()), count);
        int ranges = Math.min(MOST_RANGES, count / RANGE_ROWS);
        int[] sampled =
                new SplittableRandom(count).ints(Splitters.sampleRows(ranges), 0, count).toArray();
        // Flattening the sample also loads whatever a column has deferred, before threads share it.
        Splitters splitters =
                Splitters.even(
                        orders,
                        rows.gather(sampled, sampled.length, Scratch.HEAP)
                                .flat(Scratch.HEAP)
                                .copy(),
                        ranges);
        Buckets[] pieces = new Buckets[Math.ceilDiv(count, RANGE_ROWS)];
        tasks.forEach(
                pieces.length,
                piece -> {
                    Batch some =
                            rows.slice(
                                    piece * RANGE_ROWS,
                                    Math.min(RANGE_ROWS, count - piece * RANGE_ROWS),
                                    Scratch.HEAP);
                    pieces[piece] =
                            Buckets.of(
                                    splitters.rangesOf(some, Scratch.HEAP),
                                    some.rows(),
                                    ranges,
                                    Scratch.HEAP);
                });
        int[] sorted = new int[count];
        tasks.forEach(
                ranges,
                range -> {
                    int[] members = Buckets.joined(pieces, RANGE_ROWS, range);
                    int start =
                            Arrays.stream(pieces).mapToInt(piece -> piece.starts()[range]).sum();
                    int[] order =
                            Sorter.sort(
                                    orders,
                                    rows.gather(members, members.length, Scratch.HEAP).columns(),
                                    members.length,
                                    Scratch.HEAP);
                    for (int i = 0; i < members.length; i++) {
                        sorted[start + i] = members[order[i]];
                    }
                });
        return sorted;
    }
}
