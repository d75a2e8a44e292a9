package io.coppice.storage.scan;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.sort.SortedMerge;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The rows of single parts, as streams of batches for one thread.
public final class Runs {
    private Runs() {}

    /// A part's live rows that pass the filters, in the part's order.
    public static SortedMerge.Run of(
            TableVersion table,
            Part part,
            List<Column> columns,
            List<Expression> filters,
            Runnable checkCancelled) {
        SortedMerge.Run rows =
                new TableScan(ScanRequest.of(table.withParts(List.of(part)), columns, filters))
                        .rows(checkCancelled);
        return part instanceof DiskPart file
                ? scratch ->
                        file.noticingDamage(() -> Optional.ofNullable(rows.next(scratch)))
                                .orElse(null)
                : rows;
    }

    /// Gives, for each granule of a part in order, what computes expressions over its live rows on
    /// any thread; and then `null`.
    public static Supplier<@Nullable Function<Scratch, Batch>> granules(
            TableVersion table,
            DiskPart part,
            List<? extends Expression> expressions,
            List<Column> columns,
            Runnable checkCancelled) {
        TableScan scan =
                new TableScan(ScanRequest.of(table.withParts(List.of(part)), columns, List.of()));
        return () -> {
            checkCancelled.run();
            Morsel morsel =
                    part.noticingDamage(() -> Optional.ofNullable(scan.next())).orElse(null);
            return morsel == null
                    ? null
                    : scratch ->
                            part.noticingDamage(() ->
                                    new Evaluator(expressions, columns)
                                            .evaluate(
                                                    requireNonNull(
                                                            scan.newReader().read(morsel, scratch)),
                                                    scratch));
        };
    }

    /// A memtable's live rows in order of arrival, which saves encoding them. The only virtual
    /// column is the row number.
    public static SortedMerge.Run unsorted(
            TableVersion table, MemoryPart memtable, List<Column> columns) {
        Iterator<int[]> once = List.of(memtable.liveNumbers()).iterator();
        return scratch -> {
            if (!once.hasNext()) {
                return null;
            }
            int[] live = once.next();
            return new Batch(
                    columns.stream()
                            .map(column ->
                                    column.equals(TableSchema.ROW_NUMBER)
                                            ? LongVector.of(
                                                    Arrays.stream(live).asLongStream().toArray())
                                            : memtable.rows(
                                                            live,
                                                            live.length,
                                                            List.of(column),
                                                            table.schema(),
                                                            scratch)
                                                    .column(0))
                            .toList(),
                    live.length);
        };
    }

    /// Other columns for the same rows.
    public static SortedMerge.Run computed(
            SortedMerge.Run rows, List<? extends Expression> expressions, List<Column> layout) {
        Evaluator evaluator = new Evaluator(expressions, layout);
        return scratch -> {
            Batch batch = rows.next(scratch);
            return batch == null ? null : evaluator.evaluate(batch, scratch);
        };
    }

    /// Hands over all batches, each good only during the call.
    public static void drain(SortedMerge.Run rows, Consumer<Batch> consumer) {
        Scratch scratch = new Scratch();
        for (Batch batch = rows.next(scratch); batch != null; batch = rows.next(scratch)) {
            consumer.accept(batch);
            scratch.release(0);
        }
    }
}
