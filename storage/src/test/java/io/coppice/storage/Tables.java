package io.coppice.storage;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.task.Tasks;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.merge.Matches;
import io.coppice.storage.merge.Rewriter;
import io.coppice.storage.merge.Work;
import io.coppice.storage.scan.GranuleReader;
import io.coppice.storage.scan.Morsel;
import io.coppice.storage.scan.ScanRequest;
import io.coppice.storage.scan.TableScan;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import io.coppice.storage.write.TableWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/// The few steps that storage tests are made of, on a table named `t`.
public final class Tables {
    public static final Path DIRECTORY = Path.of("/data");
    public static final FunctionContext CONTEXT =
            new FunctionContext(ZoneId.of("UTC"), Instant.EPOCH, "default");

    private Tables() {}

    /// A budget that refuses whatever would pass its limit.
    public static MemoryBudget budget(long limit) {
        AtomicLong used = new AtomicLong();
        return new MemoryBudget() {
            @Override
            public void reserve(long bytes, String purpose) {
                assertThat(tryReserve(bytes)).isTrue();
            }

            @Override
            public boolean tryReserve(long bytes) {
                boolean fits = bytes <= limit - used.get();
                used.addAndGet(fits ? bytes : 0);
                return fits;
            }

            @Override
            public void release(long bytes) {
                used.addAndGet(-bytes);
            }
        };
    }

    public static Expression call(String name, Expression... arguments) {
        return FunctionRegistry.builtIn().call(name, List.of(arguments), CONTEXT);
    }

    public static void create(Store store, TableSchema schema) {
        try (Transaction transaction = store.begin()) {
            transaction.stage(
                    new Change.CreateTable(
                            new TableDefinition(store.newId(), "default", "t", schema, Map.of())));
            transaction.commit();
        }
    }

    public static TableVersion table(Transaction transaction) {
        return requireNonNull(transaction.snapshot().table("default", "t"));
    }

    /// Stages the rows as files, however few they are.
    public static void stage(Transaction transaction, long memory, List<Batch> batches) {
        try (TableWriter writer =
                new TableWriter(
                        new Work(transaction, Tasks.SERIAL, budget(memory), () -> {}),
                        table(transaction).definition())) {
            batches.forEach(writer::append);
            writer.flush();
        }
    }

    public static void insert(Store store, Batch batch) {
        try (Transaction transaction = store.begin()) {
            stage(transaction, Long.MAX_VALUE, List.of(batch));
            transaction.commit();
        }
    }

    public static void rewrite(Store store, Consumer<Rewriter> action) {
        try (Transaction transaction = store.begin()) {
            action.accept(new Rewriter(Work.serial(transaction, () -> {}), table(transaction)));
            transaction.commit();
        }
    }

    public static void delete(Store store, Expression where) {
        rewrite(
                store,
                rewriter ->
                        rewriter.delete(Matches.find(rewriter.table(), List.of(where), () -> {})));
    }

    public static List<Object> rows(TableVersion table, Expression... conjuncts) {
        TableScan scan =
                new TableScan(ScanRequest.of(table, table.schema().columns(), List.of(conjuncts)));
        GranuleReader reader = scan.newReader();
        List<Object> rows = new ArrayList<>();
        Scratch scratch = new Scratch();
        for (Morsel morsel = scan.next(); morsel != null; morsel = scan.next()) {
            Batch batch = reader.read(morsel, scratch);
            rows.addAll(batch == null ? List.of() : RandomRows.boxed(batch));
            scratch.release(0);
        }
        return rows;
    }

    public static List<Object> rows(Store store, Expression... conjuncts) {
        try (Transaction transaction = store.begin()) {
            return rows(table(transaction), conjuncts);
        }
    }

    public static int partCount(Store store) {
        try (Transaction transaction = store.begin()) {
            return table(transaction).parts().size();
        }
    }
}
