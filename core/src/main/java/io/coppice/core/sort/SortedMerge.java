package io.coppice.core.sort;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Merges sorted runs into one, stably: of rows that tie, the earlier run's come first.
///
/// It works on batches rather than rows. Of the runs' current batches, the one that ends lowest
/// sets a cut. All rows up to the cut are then known, and are sorted together; runs that do not
/// overlap pass through.
public final class SortedMerge {
    /// One sorted run. Its batches hold the keys first.
    public interface Run {
        /// The next batch, which is not empty, in arrays from `scratch`; or `null` at the end.
        @Nullable Batch next(Scratch scratch);
    }

    private static final class Cursor {
        final Run run;
        final Scratch scratch = new Scratch();
        Batch batch = new Batch(List.of(), 0);
        int position;

        Cursor(Run run) {
            this.run = run;
        }

        /// Moves on if this batch is used up, and tells whether the run has ended.
        boolean ended() {
            if (position == batch.rows()) {
                scratch.release(0);
                Batch next = run.next(scratch);
                if (next == null) {
                    return true;
                }
                batch = next.flat(scratch);
                position = 0;
            }
            return false;
        }
    }

    private SortedMerge() {}

    /// Hands the merged rows to `consumer`, with the same columns as the runs.
    public static void merge(
            List<? extends Run> runs,
            List<SortOrder> orders,
            List<DataType> types,
            Consumer<Batch> consumer) {
        List<Cursor> cursors =
                runs.stream().map(Cursor::new).collect(Collectors.toCollection(ArrayList::new));
        BatchBuilder window = new BatchBuilder(types, 0);
        Scratch scratch = new Scratch();
        if (orders.isEmpty()) {
            for (Cursor cursor : cursors) {
                for (; !cursor.ended(); cursor.position = cursor.batch.rows()) {
                    consumer.accept(cursor.batch);
                }
            }
            return;
        }
        for (cursors.removeIf(Cursor::ended); !cursors.isEmpty(); cursors.removeIf(Cursor::ended)) {
            int lowest = 0;
            for (int i = 1; i < cursors.size(); i++) {
                Batch batch = cursors.get(i).batch;
                if (compareToEnd(orders, batch, batch.rows() - 1, cursors.get(lowest).batch) < 0) {
                    lowest = i;
                }
            }
            Cursor first = cursors.get(lowest);
            Batch cut = first.batch;
            if (first.position == 0 && isAlone(orders, cursors, lowest)) {
                consumer.accept(cut);
                first.position = cut.rows();
                continue;
            }
            int contributors = 0;
            for (int i = 0; i < cursors.size(); i++) {
                Cursor cursor = cursors.get(i);
                // A later run keeps its ties back, since the lowest run may hold more of them.
                int end = firstPast(orders, cursor, cut, i <= lowest ? 1 : 0);
                if (end > cursor.position) {
                    window.appendFlat(cursor.batch, cursor.position, end - cursor.position);
                    cursor.position = end;
                    contributors++;
                }
            }
            Batch rows = window.build();
            consumer.accept(
                    contributors == 1
                            ? rows
                            : rows.gather(
                                    Sorter.sort(orders, rows.columns(), rows.rows(), scratch),
                                    rows.rows(),
                                    scratch));
            window.clear();
            scratch.release(0);
        }
    }

    /// Whether no other run has a row to go with the lowest one's batch.
    private static boolean isAlone(List<SortOrder> orders, List<Cursor> cursors, int lowest) {
        for (int i = 0; i < cursors.size(); i++) {
            Cursor other = cursors.get(i);
            if (i != lowest
                    && compareToEnd(orders, other.batch, other.position, cursors.get(lowest).batch)
                            < (i < lowest ? 1 : 0)) {
                return false;
            }
        }
        return true;
    }

    private static int compareToEnd(List<SortOrder> orders, Batch batch, int row, Batch other) {
        return SortOrder.compare(orders, batch.columns(), row, other.columns(), other.rows() - 1);
    }

    /// The cursor's first row that compares to the cut as `least` or more.
    private static int firstPast(List<SortOrder> orders, Cursor cursor, Batch cut, int least) {
        int low = cursor.position;
        int high = cursor.batch.rows();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (compareToEnd(orders, cursor.batch, middle, cut) >= least) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
