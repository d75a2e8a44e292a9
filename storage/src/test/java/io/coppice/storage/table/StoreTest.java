package io.coppice.storage.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.storage.FakeDisk;
import io.coppice.storage.RandomRows;
import io.coppice.storage.Tables;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.LocalDisk;
import io.coppice.storage.log.CommitLog;
import io.coppice.storage.merge.Rewriter;
import io.coppice.storage.merge.Work;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.upkeep.Upkeep;
import io.coppice.storage.write.TableWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreTest {
    private static final Column KEY = new Column(0, "k", DataType.INT64);
    private static final Column TEXT = new Column(1, "s", DataType.STRING);
    private static final TableSchema SCHEMA =
            new TableSchema(
                            List.of(KEY, TEXT),
                            List.of(Tables.call("modulo", KEY, Literal.of(DataType.UINT8, 2))),
                            List.of(new TableSchema.SortKey(KEY, false)),
                            List.of(),
                            4,
                            2)
                    .withIndex("words", TEXT, SkipIndex.Method.BLOOM, 0, 0.01);
    private static final Path PARTS = Tables.DIRECTORY.resolve("parts");

    // The failures that these tests cause are logged as warnings.
    private static final Logger LOG = Logger.getLogger("io.coppice.storage");

    static {
        LOG.setLevel(Level.OFF);
    }

    private final FakeDisk disk = new FakeDisk();

    private static Batch keys(long from, long to) {
        VectorBuilder text = new VectorBuilder(DataType.STRING, 0);
        LongStream.range(from, to).forEach(key -> text.appendString("v" + key % 3));
        return new Batch(
                List.of(LongVector.of(LongStream.range(from, to).toArray()), text.build()),
                (int) (to - from));
    }

    private static Store created(Disk on) {
        Store store = Store.open(on, Tables.DIRECTORY);
        Tables.create(store, SCHEMA);
        return store;
    }

    @Test
    void rowsOfEveryTypeSurviveMergesAndReopening(@TempDir Path directory) {
        List<Column> columns =
                IntStream.range(0, RandomRows.TYPES.size())
                        .mapToObj(id -> new Column(id, "c" + id, RandomRows.TYPES.get(id)))
                        .toList();
        RandomRows rows = new RandomRows(5);
        List<Object> inserted = new ArrayList<>();
        try (Store store = Store.open(new LocalDisk(), directory)) {
            Tables.create(
                    store,
                    new TableSchema(
                            columns,
                            List.of(),
                            List.of(new TableSchema.SortKey(columns.getFirst(), false)),
                            List.of(),
                            37,
                            columns.size()));
            for (int size = 1; size < 200; size += 5) {
                int count = size;
                Batch batch =
                        new Batch(
                                columns.stream()
                                        .map(column -> rows.vector(column.type(), count))
                                        .toList(),
                                count);
                inserted.addAll(RandomRows.boxed(batch));
                Tables.insert(store, batch);
            }
            Tables.rewrite(store, rewriter -> rewriter.optimize(_ -> true, false));
        }
        inserted.sort(Comparator.comparingLong(row -> (Long) ((List<?>) row).getFirst()));
        try (Store store = Store.open(new LocalDisk(), directory)) {
            assertThat(Tables.partCount(store)).isOne();
            assertThat(Tables.rows(store)).isEqualTo(inserted);
        }
    }

    @Test
    void stringsThatStopRepeatingFallBackToText() {
        VectorBuilder text = new VectorBuilder(DataType.STRING, 0);
        IntStream.range(0, 300_000)
                .forEach(row -> text.appendString("v" + (row < 200_000 ? row % 7 : row)));
        Batch batch = new Batch(List.of(text.build()), text.size());
        try (Store store = Store.open(disk, Tables.DIRECTORY)) {
            Tables.create(
                    store,
                    new TableSchema(List.of(TEXT), List.of(), List.of(), List.of(), 8192, 2));
            Tables.insert(store, batch);
            assertThat(Tables.rows(store).equals(RandomRows.boxed(batch))).isTrue();
            assertThat(Tables.rows(store, Tables.call("equals", TEXT, Literal.of("v250000"))))
                    .hasSize(1);
        }
    }

    @Test
    void aReaderKeepsItsSnapshotAndItsFiles() {
        try (Store store = created(disk)) {
            Tables.insert(store, keys(0, 10));
            try (Transaction reader = store.begin()) {
                Tables.delete(store, Literal.of(true));
                assertThat(Tables.rows(store)).isEmpty();
                assertThat(Tables.rows(Tables.table(reader))).hasSize(10);
            }
            assertThat(disk.list(PARTS)).isEmpty();
        }
        assertThat(disk.openHandles()).isZero();
    }

    @Test
    void rowsInOrderStreamIntoAFileThatAFailedInsertDeletes() {
        try (Store store = Store.open(disk, Tables.DIRECTORY)) {
            Tables.create(
                    store,
                    new TableSchema(
                            List.of(KEY, TEXT), List.of(), SCHEMA.orderBy(), List.of(), 8192, 2));
            try (Transaction transaction = store.begin();
                    TableWriter writer =
                            new TableWriter(
                                    Work.serial(transaction, () -> {}),
                                    Tables.table(transaction).definition())) {
                LongStream.range(0, 100)
                        .forEach(i -> writer.append(keys(i * 8000, (i + 1) * 8000)));
                assertThat(disk.list(PARTS)).hasSize(1);
            }
            assertThat(disk.list(PARTS)).isEmpty();
        }
        assertThat(disk.openHandles()).isZero();
    }

    @Test
    void anInsertBeyondMemorySpillsAsPartsThatOnlyItSees() {
        try (Store store = created(disk)) {
            try (Transaction transaction = store.begin()) {
                Tables.stage(
                        transaction,
                        0,
                        LongStream.range(0, 100)
                                .mapToObj(i -> keys((99 - i) * 8000, (100 - i) * 8000))
                                .toList());
                assertThat(Tables.table(transaction).parts()).hasSizeGreaterThan(2);
                assertThat(Tables.table(transaction).rows()).isEqualTo(800_000);
                assertThat(Tables.rows(store)).isEmpty();
            }
            assertThat(disk.list(PARTS)).isEmpty();
        }
    }

    @Test
    void theSecondOfTwoRewritesFailsWhole() {
        try (Store store = created(disk)) {
            Tables.insert(store, keys(0, 4));
            Tables.insert(store, keys(4, 8));
            try (Transaction late = store.begin()) {
                new Rewriter(Work.serial(late, () -> {}), Tables.table(late))
                        .optimize(_ -> true, false);
                Tables.delete(store, Tables.call("equals", KEY, Literal.of(DataType.UINT8, 5)));
                assertThatThrownBy(late::commit).hasMessageContaining("another statement");
            }
            assertThat(Tables.rows(store)).hasSize(7);
        }
    }

    @Test
    void mergesKeepTrickledPartsFewAndInsideTheirPartitions() {
        try (Store store = created(disk);
                Upkeep merges = new Upkeep(store)) {
            for (int key = 0; key < 100; key += 2) {
                Tables.insert(store, keys(key, key + 2));
            }
            merges.settle(Long.MAX_VALUE, Instant.now());
            assertThat(Tables.partCount(store)).isBetween(2, 4);
            assertThat(Tables.rows(store))
                    .containsExactlyInAnyOrderElementsOf(RandomRows.boxed(keys(0, 100)));
        }
    }

    @Test
    void aCheckpointKeepsEverything() {
        try (Store store = created(disk)) {
            Tables.insert(store, keys(0, 10));
            for (int round = 0; round < 12; round++) {
                try (Transaction transaction = store.begin()) {
                    TableDefinition before = Tables.table(transaction).definition();
                    transaction.stage(
                            new Change.AlterTable(
                                    before,
                                    new TableDefinition(
                                            before.id(),
                                            "default",
                                            "t",
                                            SCHEMA,
                                            Map.of("note", round + "x".repeat(100_000)))));
                    transaction.commit();
                }
            }
        }
        assertThat(disk.bytes(Tables.DIRECTORY.resolve(CommitLog.FILE_NAME)).length)
                .isLessThan(1 << 20);
        try (Store store = Store.open(disk, Tables.DIRECTORY)) {
            assertThat(Tables.rows(store)).hasSize(10);
        }
    }

    @Test
    void oneProcessOwnsADirectory(@TempDir Path directory) {
        try (Store _ = Store.open(new LocalDisk(), directory)) {
            assertThatThrownBy(() -> Store.open(new LocalDisk(), directory))
                    .hasMessageContaining("in use");
        }
    }

    private static final List<Consumer<Store>> WORKLOAD =
            List.of(
                    store -> Tables.insert(store, keys(0, 10)),
                    store -> Tables.insert(store, keys(10, 20)),
                    store -> Tables.rewrite(store, rewriter -> rewriter.optimize(_ -> true, false)),
                    store ->
                            Tables.delete(
                                    store, Tables.call("less", KEY, Literal.of(DataType.UINT8, 3))),
                    store -> Tables.insert(store, keys(20, 25)));

    private static final List<Batch> STATES =
            List.of(keys(0, 0), keys(0, 10), keys(0, 20), keys(0, 20), keys(3, 20), keys(3, 25));

    @Test
    void aPowerCutAtAnyCallKeepsWhatWasAcknowledgedAndNothingInPart() {
        Random random = new Random(6);
        boolean cut = true;
        for (int call = 0; cut; call++) {
            FakeDisk failing = new FakeDisk();
            Store store = created(failing);
            failing.failCalls(call, Integer.MAX_VALUE);
            int acknowledged = 0;
            ErrorCode error = null;
            while (acknowledged < WORKLOAD.size() && error == null) {
                error = attempt(WORKLOAD.get(acknowledged), store);
                acknowledged += error == null ? 1 : 0;
            }
            int inDoubt = error == ErrorCode.UNKNOWN_STATUS_OF_INSERT ? 1 : 0;
            cut = failing.hasFailed();
            List<Set<Object>> allowed =
                    STATES.subList(acknowledged, acknowledged + 1 + inDoubt).stream()
                            .map(state -> Set.copyOf(RandomRows.boxed(state)))
                            .toList();
            for (int outcome = 0; outcome < 8; outcome++) {
                FakeDisk left = failing.afterPowerCut(random);
                try (Store reopened = Store.open(left, Tables.DIRECTORY)) {
                    assertThat(Tables.rows(reopened)).doesNotHaveDuplicates();
                    assertThat(allowed)
                            .as("cut at call %d", call)
                            .contains(Set.copyOf(Tables.rows(reopened)));
                    assertThat(left.list(PARTS)).hasSize(Tables.partCount(reopened));
                }
            }
        }
    }

    @Test
    void afterAFailedWriteTheSameStatementSucceedsOnce() {
        boolean failed = true;
        for (int call = 0; failed; call++) {
            FakeDisk failing = new FakeDisk();
            try (Store store = created(failing)) {
                failing.failCalls(call, call + call % 3);
                for (Consumer<Store> step : WORKLOAD) {
                    assertThat(IntStream.range(0, 4).anyMatch(_ -> attempt(step, store) == null))
                            .isTrue();
                }
                failed = failing.hasFailed();
                try (Store reopened =
                        Store.open(failing.afterPowerCut(new Random(call)), Tables.DIRECTORY)) {
                    assertThat(Tables.rows(reopened))
                            .containsExactlyInAnyOrderElementsOf(
                                    RandomRows.boxed(STATES.getLast()));
                }
            }
        }
    }

    private static @Nullable ErrorCode attempt(Consumer<Store> step, Store store) {
        try {
            step.accept(store);
            return null;
        } catch (CoppiceException failure) {
            assertThat(failure.code())
                    .isIn(ErrorCode.NOT_ENOUGH_SPACE, ErrorCode.UNKNOWN_STATUS_OF_INSERT);
            return failure.code();
        }
    }

    @Test
    void damageToAnyByteIsNamedOrHarmless() {
        try (Store store = created(disk)) {
            Tables.insert(store, keys(0, 20));
        }
        Expression filter = Tables.call("equals", TEXT, Literal.of("v1"));
        List<Object> expected = read(filter);
        for (Path file :
                List.of(
                        Tables.DIRECTORY.resolve(CommitLog.FILE_NAME),
                        PARTS.resolve(disk.list(PARTS).getFirst()))) {
            // The log's reserve of zeros holds nothing.
            byte[] whole = disk.bytes(file);
            int used = whole.length;
            while (!file.startsWith(PARTS)
                    && Arrays.equals(whole, used - 8, used, new byte[8], 0, 8)) {
                used--;
            }
            byte[] intact = Arrays.copyOf(whole, used);
            int noticed = 0;
            for (int at = 0; at < 2 * intact.length; at++) {
                byte[] damaged =
                        Arrays.copyOf(
                                intact, at < intact.length ? intact.length : at - intact.length);
                if (at < intact.length) {
                    damaged[at] ^= 0x10;
                }
                disk.replace(file, damaged);
                try {
                    assertThat(read(filter)).isEqualTo(expected);
                } catch (CoppiceException refusal) {
                    assertThat(refusal).hasMessageContaining(file.toString());
                    noticed++;
                }
            }
            assertThat(noticed).isGreaterThan(intact.length * 3 / 2);
            disk.replace(file, intact);
        }
    }

    private List<Object> read(Expression filter) {
        try (Store store = Store.open(disk, Tables.DIRECTORY)) {
            return Tables.rows(store, filter);
        }
    }

    @Test
    void aNewerFormatIsRefusedAndLeftAlone() {
        created(disk).close();
        byte[] log = disk.bytes(Tables.DIRECTORY.resolve(CommitLog.FILE_NAME));
        ByteSink header = new ByteSink();
        header.writeRaw(log, 0, 4);
        header.writeInt(99);
        System.arraycopy(header.array(), 0, log, 0, header.seal(0));
        byte[] before = log.clone();
        assertThatThrownBy(() -> Store.open(disk, Tables.DIRECTORY))
                .hasMessageContaining("too new")
                .hasMessageContaining("99");
        assertThat(disk.bytes(Tables.DIRECTORY.resolve(CommitLog.FILE_NAME))).isEqualTo(before);
    }
}
