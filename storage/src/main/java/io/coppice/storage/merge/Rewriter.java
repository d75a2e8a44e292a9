package io.coppice.storage.merge;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.SortedMerge;
import io.coppice.core.task.Tasks;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.Partition;
import io.coppice.storage.scan.GranuleReader;
import io.coppice.storage.scan.Morsel;
import io.coppice.storage.scan.ScanRequest;
import io.coppice.storage.scan.TableScan;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// Stages new parts in place of old ones. The caller holds the table's rewrite lock, and commits.
public final class Rewriter {
    // A merge holds a granule of each input in memory.
    static final int MAX_INPUTS = 32;

    private final Transaction transaction;
    private final TableVersion table;
    private final TableSchema schema;
    private final Tasks tasks;
    private final Runnable checkCancelled;

    /// @param checkCancelled runs for each granule, and throws to give up
    public Rewriter(
            Transaction transaction, TableVersion table, Tasks tasks, Runnable checkCancelled) {
        this.transaction = transaction;
        this.table = table;
        this.schema = table.schema();
        this.tasks = tasks;
        this.checkCancelled = checkCancelled;
    }

    /// Makes one part of each partition that `wanted` accepts.
    public void mergePartitions(Predicate<Partition> wanted) {
        List<List<Part>> partitions =
                table.partitions().stream()
                        .filter(parts ->
                                parts.size() > 1
                                        && wanted.test(parts.getFirst().file().partition()))
                        .toList();
        tasks.forEach(partitions.size(), i -> merge(partitions.get(i)));
    }

    /// Makes one part of neighbouring parts of a partition.
    void merge(List<Part> inputs) {
        List<Part> round = inputs;
        while (round.size() > 1) {
            List<Part> merged = new ArrayList<>();
            for (int from = 0; from < round.size(); from += MAX_INPUTS) {
                List<Part> group = round.subList(from, Math.min(round.size(), from + MAX_INPUTS));
                merged.add(
                        group.size() == 1
                                ? group.getFirst()
                                : requireNonNull(rewrite(group, List.of())));
            }
            round = merged;
        }
    }

    /// Takes out the rows for which `predicate` is true. Parts without such a row are left as they
    /// are.
    public void delete(Expression predicate, FunctionContext context) {
        FunctionRegistry functions = FunctionRegistry.builtIn();
        Expression keep =
                functions.call(
                        "if", List.of(predicate, Literal.of(false), Literal.of(true)), context);
        tasks.forEach(
                table.parts().size(),
                i -> {
                    Part part = table.parts().get(i);
                    if (!predicate.deterministic()
                            || rows(part, List.of(), List.of(predicate)).next(new Scratch())
                                    != null) {
                        rewrite(List.of(part), List.of(keep));
                    }
                });
    }

    /// Rewrites the parts that are older than an index, so that they have it.
    public void materialize(SkipIndex index) {
        List<Part> lacking =
                table.parts().stream()
                        .filter(part -> part.file().findStream(index.id()) == null)
                        .toList();
        tasks.forEach(lacking.size(), i -> rewrite(List.of(lacking.get(i)), List.of()));
    }

    private @Nullable Part rewrite(List<Part> inputs, List<Expression> filters) {
        // One part is in order already, and needs no keys.
        List<SortOrder> orders = inputs.size() == 1 ? List.of() : schema.sortOrders();
        List<Expression> layout =
                new ArrayList<>(schema.sortExpressions().subList(0, orders.size()));
        layout.addAll(schema.columns());
        List<SortedMerge.Run> runs =
                inputs.stream()
                        .map(part -> keyed(rows(part, schema.columns(), filters), layout))
                        .toList();
        return transaction.writePart(
                table.definition(),
                inputs.getFirst().file().partition(),
                inputs,
                tasks,
                writer ->
                        SortedMerge.merge(
                                runs,
                                orders,
                                layout.stream().map(Expression::type).toList(),
                                batch ->
                                        writer.append(
                                                new Batch(
                                                        batch.columns()
                                                                .subList(
                                                                        orders.size(),
                                                                        layout.size()),
                                                        batch.rows()))));
    }

    private SortedMerge.Run keyed(SortedMerge.Run rows, List<Expression> layout) {
        Evaluator evaluator = new Evaluator(layout, schema.columns());
        return scratch -> {
            Batch batch = rows.next(scratch);
            return batch == null ? null : evaluator.evaluate(batch, scratch);
        };
    }

    private SortedMerge.Run rows(Part part, List<Column> columns, List<Expression> filters) {
        TableScan scan =
                new TableScan(
                        ScanRequest.of(
                                new TableVersion(table.definition(), List.of(part)),
                                columns,
                                filters));
        GranuleReader reader = scan.newReader();
        return scratch -> {
            for (Morsel morsel = scan.next(); morsel != null; morsel = scan.next()) {
                checkCancelled.run();
                int mark = scratch.mark();
                Batch batch = reader.read(morsel, scratch);
                if (batch != null) {
                    return batch;
                }
                scratch.release(mark);
            }
            return null;
        };
    }
}
