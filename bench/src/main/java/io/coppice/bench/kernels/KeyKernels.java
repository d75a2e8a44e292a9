package io.coppice.bench.kernels;

import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.StableHashes;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.hash.RankedSet;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/// Grouping, probing and sorting by an integer key. Times are for one row.
@State(Scope.Thread)
@OperationsPerInvocation(KeyKernels.ROWS)
public class KeyKernels {
    static final int ROWS = 128 * Batch.ROWS;

    @Param({"100", "1000000"})
    public int distinct;

    private final Scratch scratch = new Scratch();
    private final int[] numbers = new int[Batch.ROWS];
    private final List<long[]> dense = new ArrayList<>();
    private final List<long[]> sparse = new ArrayList<>();
    private final List<long[]> rising = new ArrayList<>();
    private @Nullable RankedSet members;

    @Setup
    public void fill() {
        SplittableRandom random = new SplittableRandom(1);
        for (int from = 0; from < ROWS; from += Batch.ROWS) {
            dense.add(random.longs(Batch.ROWS, 0, distinct).toArray());
            sparse.add(Arrays.stream(dense.getLast()).map(StableHashes::mix).toArray());
            rising.add(
                    LongStream.range(from, from + Batch.ROWS)
                            .map(row -> row * distinct / ROWS)
                            .toArray());
        }
        members = RankedSet.of(random.longs(distinct / 2, 0, distinct).toArray(), distinct / 2);
    }

    private int group(List<long[]> batches) {
        KeyTable table = new KeyTable(List.of(DataType.INT64));
        for (long[] keys : batches) {
            table.add(List.of(LongVector.of(keys)), keys.length, numbers, scratch);
            scratch.release(0);
        }
        return table.size();
    }

    @Benchmark
    public int groupDense() {
        return group(dense);
    }

    @Benchmark
    public int groupSparse() {
        return group(sparse);
    }

    @Benchmark
    public int groupRising() {
        return group(rising);
    }

    @Benchmark
    public int[] probeDense() {
        for (long[] keys : dense) {
            requireNonNull(members).find(keys, keys.length, numbers);
        }
        return numbers;
    }

    @Benchmark
    public int sortBatches() {
        int first = 0;
        for (long[] keys : sparse) {
            first +=
                    Sorter.sort(
                            List.of(SortOrder.ascending(DataType.INT64)),
                            List.of(LongVector.of(keys)),
                            keys.length,
                            scratch)[0];
            scratch.release(0);
        }
        return first;
    }
}
