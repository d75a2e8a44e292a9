package io.coppice.storage.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.task.Tasks;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.FakeDisk;
import io.coppice.storage.RandomRows;
import io.coppice.storage.Tables;
import io.coppice.storage.part.Partition;
import io.coppice.storage.schema.Clustering;
import io.coppice.storage.schema.Reducer;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.Transaction;
import io.coppice.storage.upkeep.Upkeep;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MergeTest {
    private static final Column KEY = new Column(0, "k", DataType.INT64);
    private static final TableSchema SCHEMA =
            new TableSchema(
                    List.of(KEY),
                    List.of(),
                    List.of(new TableSchema.SortKey(KEY, false)),
                    List.of(),
                    4,
                    1);

    private static Batch keys(LongStream keys) {
        long[] values = keys.toArray();
        return new Batch(List.of(LongVector.of(values)), values.length);
    }

    private static void inline(Store store, Batch rows) {
        try (Transaction transaction = store.begin()) {
            transaction.appendRows(
                    Tables.table(transaction).definition(), Partition.of(List.of()), rows);
            transaction.commit();
        }
    }

    private static void markMultiples(Store store, int of) {
        try (Transaction transaction = store.begin()) {
            Expression multiple =
                    Tables.call("not", Tables.call("modulo", KEY, Literal.of(DataType.INT64, of)));
            Matches.find(Tables.table(transaction), List.of(multiple), () -> {}).mark(transaction);
            transaction.commit();
        }
    }

    /// Merges all parts, and lets others write between its reading and its commit.
    private static void mergeAround(Store store, Runnable others) {
        try (Transaction transaction = store.begin();
                Merge merge =
                        new Merge(
                                Work.serial(transaction, () -> {}),
                                Tables.table(transaction),
                                Tables.table(transaction).parts())) {
            assertThat(merge.tracking(_ -> {}).run()).isNotEmpty();
            others.run();
            merge.commit(() -> {});
        }
    }

    @Test
    void marksAndRowsThatComeDuringAMergeOutliveIt() {
        FakeDisk disk = new FakeDisk();
        Batch expected = keys(LongStream.range(0, 120).filter(key -> key % 5 != 0 && key % 7 != 0));
        try (Store store = Store.open(disk, Tables.DIRECTORY)) {
            Tables.create(
                    store, SCHEMA.withOrder(SCHEMA.orderBy(), new Clustering(16, false, null)));
            Tables.insert(store, keys(LongStream.range(0, 100).filter(key -> key % 2 == 0)));
            inline(store, keys(LongStream.range(0, 50).map(key -> 99 - 2 * key)));
            markMultiples(store, 5);
            mergeAround(
                    store,
                    () -> {
                        inline(store, keys(LongStream.range(100, 120).filter(key -> key % 5 != 0)));
                        markMultiples(store, 7);
                    });
            assertThat(Tables.rows(store)).isEqualTo(RandomRows.boxed(expected));
        }
        try (Store store = Store.open(disk, Tables.DIRECTORY)) {
            assertThat(Tables.rows(store)).isEqualTo(RandomRows.boxed(expected));
        }
    }

    @Test
    void aMemtableIsNotFlushedTwice() {
        try (Store store = Store.open(new FakeDisk(), Tables.DIRECTORY)) {
            Tables.create(store, SCHEMA);
            inline(store, keys(LongStream.range(0, 3)));
            assertThatThrownBy(() ->
                            mergeAround(
                                    store,
                                    () ->
                                            mergeAround(
                                                    store,
                                                    () ->
                                                            inline(
                                                                    store,
                                                                    keys(LongStream.range(3, 5))))))
                    .hasMessageContaining("another statement");
            assertThat(Tables.rows(store))
                    .isEqualTo(RandomRows.boxed(keys(LongStream.range(0, 5))));
        }
    }

    @Test
    void aReducingMergeGivesWayToADeletion() {
        try (Store store = Store.open(new FakeDisk(), Tables.DIRECTORY)) {
            Tables.create(store, SCHEMA.withReducer(Reducer.Kind.REPLACING, List.of()));
            Tables.insert(store, keys(LongStream.of(1, 2)));
            Tables.insert(store, keys(LongStream.of(2, 3)));
            assertThatThrownBy(() -> mergeAround(store, () -> markMultiples(store, 2)))
                    .hasMessageContaining("deleted");
            assertThat(Tables.rows(store)).isEqualTo(RandomRows.boxed(keys(LongStream.of(1, 3))));
        }
    }

    @Test
    void aMergeOnManyThreadsKeepsTiesInOrderOfArrival() {
        Column arrival = new Column(1, "n", DataType.INT64);
        SplittableRandom random = new SplittableRandom(1);
        Tasks parallel = (count, task) -> IntStream.range(0, count).parallel().forEach(task);
        for (int distinct : new int[] {1, 7, 100_000}) {
            try (Store store = Store.open(new FakeDisk(), Tables.DIRECTORY)) {
                Tables.create(
                        store,
                        new TableSchema(
                                List.of(KEY, arrival),
                                List.of(),
                                SCHEMA.orderBy(),
                                List.of(),
                                64,
                                2));
                long[] all = random.longs(60_000, 0, distinct).toArray();
                Batch rows =
                        new Batch(
                                List.of(
                                        LongVector.of(all),
                                        LongVector.of(LongStream.range(0, all.length).toArray())),
                                all.length);
                for (int from = 0, count; from < all.length; from += count) {
                    count = Math.min(all.length - from, 1 + random.nextInt(20_000));
                    Tables.insert(store, rows.slice(from, count, Scratch.HEAP));
                }
                try (Transaction transaction = store.begin()) {
                    new Rewriter(
                                    new Work(
                                            transaction,
                                            parallel,
                                            Tables.budget(Long.MAX_VALUE),
                                            () -> {}),
                                    Tables.table(transaction))
                            .optimize(_ -> true, false);
                    transaction.commit();
                }
                int[] order =
                        IntStream.range(0, all.length)
                                .boxed()
                                .sorted(Comparator.comparingLong(row -> all[row]))
                                .mapToInt(Integer::intValue)
                                .toArray();
                assertThat(
                                Tables.rows(store)
                                        .equals(
                                                RandomRows.boxed(
                                                        rows.gather(
                                                                order,
                                                                order.length,
                                                                Scratch.HEAP))))
                        .isTrue();
            }
        }
    }

    @Test
    void mergesThatRunAtOnceKeepEveryRowInItsPlace() {
        Column arrival = new Column(1, "n", DataType.INT64);
        try (Store store = Store.open(new FakeDisk(), Tables.DIRECTORY);
                Upkeep upkeep = new Upkeep(store)) {
            Tables.create(
                    store,
                    new TableSchema(
                            List.of(KEY, arrival), List.of(), SCHEMA.orderBy(), List.of(), 64, 2));
            Instant later = Instant.now().plus(Duration.ofHours(1));
            AtomicBoolean inserting = new AtomicBoolean(true);
            Runnable merging =
                    () -> {
                        while (inserting.get()) {
                            upkeep.settle(Long.MAX_VALUE, later);
                        }
                    };
            List<CompletableFuture<Void>> mergers =
                    Stream.generate(() ->
                                    CompletableFuture.runAsync(
                                            merging, task -> Thread.ofPlatform().start(task)))
                            .limit(3)
                            .toList();
            int rows = 60_000;
            Batch all =
                    new Batch(
                            List.of(
                                    LongVector.of(new long[rows]),
                                    LongVector.of(LongStream.range(0, rows).toArray())),
                            rows);
            try {
                for (int from = 0; from < rows; from += 500) {
                    Tables.insert(store, all.slice(from, 500, Scratch.HEAP));
                }
            } finally {
                inserting.set(false);
                mergers.forEach(CompletableFuture::join);
            }
            upkeep.settle(Long.MAX_VALUE, later);
            assertThat(Tables.partCount(store)).isLessThan(10);
            assertThat(Tables.rows(store).equals(RandomRows.boxed(all))).isTrue();
        }
    }
}
