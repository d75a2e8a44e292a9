package io.coppice.storage.spill;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.task.Tasks;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.FakeDisk;
import io.coppice.storage.RandomRows;
import io.coppice.storage.Tables;
import io.coppice.storage.table.Store;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExternalSortTest {
    private final FakeDisk disk = new FakeDisk();
    private final RandomRows rows = new RandomRows(3);
    private final SplittableRandom random = new SplittableRandom(4);

    @Test
    void sortsStablyByKeysOfEveryTypeInEitherDirection() {
        for (DataType first : RandomRows.TYPES) {
            for (int round = 0; round < 4; round++) {
                DataType second = RandomRows.TYPES.get(random.nextInt(RandomRows.TYPES.size()));
                check(
                        Stream.of(first, second)
                                .map(type ->
                                        new SortOrder(
                                                type, random.nextBoolean(), random.nextBoolean()))
                                .toList(),
                        3,
                        300);
            }
        }
    }

    @Test
    void spillsWhatDoesNotFitAndLeavesNoFile() {
        assertThat(
                        check(
                                List.of(
                                        new SortOrder(
                                                DataType.STRING.withNullable(true), true, false),
                                        SortOrder.ascending(DataType.INT8)),
                                40,
                                4000))
                .isGreaterThan(3);
        assertThat(disk.list(Tables.DIRECTORY.resolve("spill"))).isEmpty();
        assertThat(disk.openHandles()).isZero();
    }

    @Test
    void mergesManyRunsInSeveralPasses() {
        assertThat(check(List.of(SortOrder.ascending(DataType.INT8)), 70, 30_000))
                .isGreaterThan(64);
    }

    /// Returns how many runs went to disk.
    private int check(List<SortOrder> orders, int batches, int size) {
        List<DataType> types =
                Stream.concat(orders.stream().map(SortOrder::type), Stream.of(DataType.INT64))
                        .toList();
        BatchBuilder input = new BatchBuilder(types, 0);
        BatchBuilder output = new BatchBuilder(types, 0);
        int runs;
        try (Store store = Store.open(disk, Tables.DIRECTORY);
                ExternalSort sort =
                        new ExternalSort(
                                store,
                                orders,
                                types,
                                Tables.budget(0),
                                Long.MAX_VALUE,
                                Tasks.SERIAL)) {
            for (int i = 0; i < batches; i++) {
                Vector places =
                        LongVector.of(
                                LongStream.range(input.rows(), input.rows() + (long) size)
                                        .toArray());
                Batch batch =
                        new Batch(
                                Stream.concat(
                                                orders.stream()
                                                        .map(order ->
                                                                rows.vector(order.type(), size)),
                                                Stream.of(places))
                                        .toList(),
                                size);
                input.append(batch, Scratch.HEAP);
                sort.add(batch);
            }
            runs = disk.list(Tables.DIRECTORY.resolve("spill")).size();
            sort.finish(batch -> output.append(batch, Scratch.HEAP));
        }
        Batch sorted = output.build();
        List<Vector> original = input.build().columns();
        long[] places = sorted.columns().getLast().longs(Scratch.HEAP);
        assertThat(sorted.rows()).isEqualTo(batches * size);
        assertThat(
                        IntStream.range(0, sorted.rows())
                                .filter(row -> {
                                    int order =
                                            row == 0
                                                    ? -1
                                                    : SortOrder.compare(
                                                            orders,
                                                            sorted.columns(),
                                                            row - 1,
                                                            sorted.columns(),
                                                            row);
                                    return order > 0
                                            || (order == 0 && places[row - 1] >= places[row])
                                            || SortOrder.compare(
                                                            orders,
                                                            sorted.columns(),
                                                            row,
                                                            original,
                                                            (int) places[row])
                                                    != 0;
                                }))
                .as("misplaced rows by %s", orders)
                .isEmpty();
        return runs;
    }
}
