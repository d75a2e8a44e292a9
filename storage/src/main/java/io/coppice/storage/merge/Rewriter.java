package io.coppice.storage.merge;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.storage.clustering.Span;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.InsertTokens;
import io.coppice.storage.table.TableVersion;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/// The rewrites that statements ask for. Each stages new parts in place of old ones; the caller
/// holds [TableLock#MUTATION], and commits.
public record Rewriter(Work work, TableVersion table) {

    /// Runs a merge, and is told of the rows that it has done.
    public interface Watcher {
        void watch(TableDefinition table, List<Part> inputs, Consumer<LongConsumer> merge);
    }

    public void optimize(Predicate<Part> chosen, boolean cleanUp) {
        optimize(chosen, cleanUp, (_, _, merge) -> merge.accept(_ -> {}));
    }

    /// Makes each partition's `chosen` parts one, or for a clustered table a row of parts that do
    /// not overlap. Marked and expired rows go, and equal keys are reduced. What is settled already
    /// is left alone.
    ///
    /// @param cleanUp whether rows that exist only to cancel others go too
    public void optimize(Predicate<Part> chosen, boolean cleanUp, Watcher watcher) {
        Expression expired = Expiry.condition(table.schema(), Instant.now());
        List<List<Part>> groups =
                table.partitions().stream()
                        .map(parts -> parts.stream().filter(chosen).toList())
                        .filter(parts -> !parts.isEmpty())
                        .flatMap(parts -> groups(parts).stream())
                        .filter(parts ->
                                cleanUp
                                        || parts.size() > 1
                                        || !isSettled(parts.getFirst())
                                        || (expired != null
                                                && Expiry.mayApply(
                                                        table.withParts(parts), expired)))
                        .toList();
        work.tasks()
                .forEach(
                        groups.size(),
                        i ->
                                watcher.watch(
                                        table.definition(),
                                        groups.get(i),
                                        rowsDone ->
                                                run(
                                                        groups.get(i),
                                                        merge ->
                                                                merge.cleaningUp(cleanUp)
                                                                        .reporting(rowsDone))));
    }

    private boolean isSettled(Part part) {
        return part instanceof DiskPart file
                && part.marked().isEmpty()
                && file.isSortedBy(table.schema().sortKeys())
                && !file.file().lacksPaths()
                && table.schema().indexes().stream()
                        .filter(SkipIndex::isOfPlacement)
                        .allMatch(index -> part.summary().streams().containsKey(index.id()))
                && part.entry().rows() <= 3 * table.schema().partRows();
    }

    private List<List<Part>> groups(List<Part> partition) {
        TableSchema schema = table.schema();
        boolean unsorted =
                partition.stream()
                        .anyMatch(part ->
                                part instanceof DiskPart file
                                        && !file.isSortedBy(schema.sortKeys()));
        if (schema.clustering() == null || unsorted) {
            return List.of(partition);
        }
        // Neighbouring tangles are joined for as long as one of them is small. So are those that
        // share a key, if
        // one is rewritten anyway.
        List<List<Part>> groups = new ArrayList<>();
        List<Span> previous = List.of();
        long rows = 0;
        for (List<Span> tangle :
                Span.tangles(Span.of(table, partition, schema.sortKeys(), work.checkCancelled()))) {
            long more = tangle.stream().mapToLong(span -> span.part().liveRows()).sum();
            boolean sharesKey =
                    previous.size() + tangle.size() > 2
                            && previous.stream()
                                    .anyMatch(span -> span.last() == tangle.getFirst().first());
            previous = tangle;
            if (groups.isEmpty() || (!sharesKey && Math.min(rows, more) >= schema.partRows() / 2)) {
                groups.add(new ArrayList<>());
                rows = 0;
            }
            tangle.forEach(span -> groups.getLast().add(span.part()));
            rows += more;
        }
        groups.forEach(
                group -> group.sort(Comparator.comparingLong(part -> part.entry().arrival())));
        return groups;
    }

    /// Rewrites the parts that hold these rows, without them.
    public void delete(Matches rows) {
        List<Part> parts = rows.parts();
        InsertTokens.forgetRetries(work.transaction(), table, parts);
        work.tasks()
                .forEach(
                        parts.size(),
                        i -> {
                            Part left =
                                    parts.get(i)
                                            .withMarks(
                                                    rows.of(parts.get(i)), parts.get(i).touched());
                            if (left.liveRows() == 0) {
                                work.transaction().remove(table.id(), left);
                            } else {
                                run(List.of(left), merge -> merge);
                            }
                        });
    }

    /// Rewrites some parts for another definition of the table, or with other values in some
    /// columns.
    public void change(
            List<Part> parts, TableDefinition definition, Map<Column, Expression> values) {
        each(parts.stream().map(List::of).toList(), merge -> merge.changing(definition, values));
    }

    /// Rewrites the parts that are older than an index, so that they have it.
    public void materialize(SkipIndex index) {
        change(
                table.parts().stream()
                        .filter(part -> !part.summary().streams().containsKey(index.id()))
                        .toList(),
                table.definition(),
                Map.of());
    }

    private void each(List<List<Part>> groups, UnaryOperator<Merge> shape) {
        work.tasks().forEach(groups.size(), i -> run(groups.get(i), shape));
    }

    private void run(List<Part> inputs, UnaryOperator<Merge> shape) {
        try (Merge merge = new Merge(work, table, inputs)) {
            List<DiskPart> _ = shape.apply(merge).run();
        }
    }
}
