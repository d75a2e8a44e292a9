package io.coppice.storage.merge;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.task.Tasks;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.io.Waits;
import io.coppice.storage.cold.ColdTier;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartEntry;
import io.coppice.storage.part.PartSummary;
import io.coppice.storage.part.PartWriter;
import io.coppice.storage.part.Partition;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Transaction;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Writes sorted rows of one partition as parts of the table's target size, and stages them. A part
/// ends where the key changes, if that comes soon enough, so that neighbours do not overlap.
/// Closing it deletes an unfinished part.
public final class PartSequence implements AutoCloseable {
    private final Transaction transaction;
    private final TableDefinition table;
    private final Partition partition;
    private final List<? extends Part> replaced;
    private final Tasks tasks;
    private final List<SortOrder> orders;
    private final List<DiskPart> written = new ArrayList<>();
    private final long target;

    private @Nullable PartWriter writer;
    private long id;
    private List<Vector> lastKey = List.of();

    /// @param replaced the parts that the rows come from; none for an insert
    /// @param expectedRows about how many rows will come, so that the parts are of one size
    public PartSequence(
            Transaction transaction,
            TableDefinition table,
            Partition partition,
            List<? extends Part> replaced,
            long expectedRows,
            Tasks tasks) {
        this.transaction = transaction;
        this.table = table;
        this.partition = partition;
        this.replaced = replaced;
        this.tasks = tasks;
        this.orders = table.schema().sortOrders();
        long usual = table.schema().partRows();
        long even =
                Math.ceilDiv(
                        Math.max(expectedRows, 1), Math.max(1, (expectedRows + usual / 2) / usual));
        int granule = table.schema().granularity();
        this.target = granule > usual / 8 ? even : Math.ceilDiv(even, granule) * granule;
    }

    /// Takes the next rows.
    ///
    /// @param keys their sort keys, flat
    public void append(List<Vector> keys, Batch rows) {
        for (int from = 0; from < rows.rows(); ) {
            int end = end(keys, row -> row, from, rows.rows());
            if (end > from) {
                writer().append(rows.slice(from, end - from, Scratch.HEAP));
            }
            from = end;
            endPartIf(end < rows.rows());
        }
    }

    /// Takes all rows of a flat batch in the given order, without copying them first.
    ///
    /// @param more whether rows may follow that can fill the last granule
    public void appendOrdered(List<Vector> keys, Batch rows, int[] order, boolean more) {
        for (int from = 0; from < rows.rows(); ) {
            int end = end(keys, row -> order[row], from, rows.rows());
            if (end > from) {
                writer().appendOrdered(rows, order, from, end, more && end == rows.rows());
            }
            from = end;
            endPartIf(end < rows.rows());
        }
    }

    /// Where the rows from `from` stop going into the current part.
    private int end(List<Vector> keys, IntUnaryOperator rowAt, int from, int count) {
        long held = writer == null ? 0 : writer.rows();
        int end = Math.clamp(from + target - held, from, count);
        // A reducer relies on a key's rows being in one part.
        int latest =
                table.schema().reducer() != null
                        ? count
                        : orders.isEmpty()
                                ? end
                                : Math.clamp(from + target + target / 2 - held, from, count);
        if (end > from) {
            lastKey = keyOf(keys, rowAt.applyAsInt(end - 1));
        }
        while (end < latest) {
            int middle = (end + latest) >>> 1;
            if (SortOrder.compare(orders, lastKey, 0, keys, rowAt.applyAsInt(middle)) == 0) {
                end = middle + 1;
            } else {
                latest = middle;
            }
        }
        return end;
    }

    private static List<Vector> keyOf(List<Vector> keys, int row) {
        return keys.stream()
                .map(key -> key.gather(new int[] {row}, 1, Scratch.HEAP).copy())
                .toList();
    }

    private int level() {
        return replaced.stream()
                .mapToInt(part -> part instanceof DiskPart ? part.entry().level() + 1 : 0)
                .max()
                .orElse(0);
    }

    private Path path() {
        return transaction
                .store()
                .partsDirectory()
                .resolve(PartEntry.name(partition.id(), id, level()) + PartEntry.SUFFIX);
    }

    private PartWriter writer() {
        if (writer == null) {
            id = transaction.store().newId();
            writer =
                    new PartWriter(
                            transaction.store().disk(), path(), table.schema(), partition, tasks);
            writer.expect(target);
        }
        return writer;
    }

    private void endPartIf(boolean due) {
        if (due && writer != null) {
            PartSummary summary = writer.finish();
            Instant now = Instant.now();
            PartEntry entry =
                    new PartEntry(
                            id,
                            partition.id(),
                            replaced.stream()
                                    .mapToLong(part -> part.entry().arrival())
                                    .min()
                                    .orElse(id),
                            level(),
                            writer.rows(),
                            writer.bytes(),
                            now);
            writer = null;
            written.add(
                    new DiskPart(
                            entry,
                            transaction.store().disk(),
                            path(),
                            summary,
                            replaced.stream()
                                    .map(Part::touched)
                                    .max(Comparator.naturalOrder())
                                    .orElse(now)));
            transaction.stage(new Change.AddPart(table.id(), written.getLast()));
            keepCold(written.getLast());
        }
    }

    /// What is made of cold parts alone goes back to their disk at once, so that rewriting them
    /// needs local room for only one part. Replicas send their new parts to each other first.
    private void keepCold(DiskPart part) {
        Set<String> disks = replaced.stream().map(ColdTier::diskOf).collect(Collectors.toSet());
        ColdTier cold = transaction.store().cold();
        if (disks.size() == 1
                && cold.isWritable(disks.iterator().next())
                && !table.isReplicated()) {
            cold.move(part, disks.iterator().next(), Waits::checkCancelled);
        }
    }

    /// Ends the last part, and stages the removal of the replaced ones. Returns the new ones, in
    /// order.
    public List<DiskPart> finish() {
        endPartIf(true);
        replaced.forEach(part -> transaction.remove(table.id(), part));
        return written;
    }

    @Override
    public void close() {
        if (writer != null) {
            writer.close();
        }
    }
}
