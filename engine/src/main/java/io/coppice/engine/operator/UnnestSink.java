package io.coppice.engine.operator;

import io.coppice.core.expression.Evaluator;
import io.coppice.core.function.collection.Lists;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.pipeline.RowNumbers;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// ARRAY JOIN and `arrayJoin`, for one thread. However long the arrays, it passes on batches of the
/// usual size.
final class UnnestSink implements Sink {
    private static final int LONG_ARRAY = 1024;

    private final Plan.Unnest plan;
    private final Evaluator arrays;
    private final Evaluator passed;
    private final Sink next;

    UnnestSink(Plan.Unnest plan, Sink next) {
        this.plan = plan;
        this.arrays = new Evaluator(Assignment.values(plan.arrays()), plan.input().output());
        this.passed = new Evaluator(plan.passed(), plan.input().output());
        this.next = next;
    }

    @Override
    public void accept(Batch batch, Worker worker) {
        Scratch scratch = worker.scratch();
        List<ListVector> given =
                arrays.evaluate(batch, scratch).columns().stream()
                        .map(array -> array.asList(scratch))
                        .toList();
        int[] least = leastLengths(given, batch.rows(), scratch);
        List<ListVector> lists = new ArrayList<>();
        for (ListVector array : given) {
            lists.add(
                    asRows(array, plan.arrays().get(lists.size()).target().type(), least, scratch));
        }
        int[] offsets = Lists.sharedOffsets(lists, batch.rows());
        int[] owners = Lists.owners(offsets, batch.rows(), scratch);
        Batch others = passed.evaluate(batch, scratch);
        for (int from = 0, total = offsets[batch.rows()]; from < total; ) {
            int first = from;
            int count = batchSize(first, total, offsets, owners);
            from += count;
            Sinks.push(
                    () -> {
                        int[] places = Vectors.sequence(first, count, scratch);
                        List<Vector> columns =
                                repeated(
                                        others,
                                        RowNumbers.pick(owners, places, count, scratch),
                                        count,
                                        scratch);
                        lists.forEach(list ->
                                columns.add(list.elements().gather(places, count, scratch)));
                        return new Batch(columns, count);
                    },
                    worker,
                    next);
        }
    }

    /// A long array gets batches to itself, in which its row's other values are constants.
    private static int batchSize(int first, int total, int[] offsets, int[] owners) {
        int end = Math.min(total, first + Batch.ROWS);
        for (int row = owners[first]; row <= owners[end - 1]; row++) {
            if (offsets[row + 1] - offsets[row] >= LONG_ARRAY) {
                return (row == owners[first] ? Math.min(end, offsets[row + 1]) : offsets[row])
                        - first;
            }
        }
        return end - first;
    }

    private static List<Vector> repeated(Batch rows, int[] owners, int count, Scratch scratch) {
        if (owners[0] != owners[count - 1]) {
            return new ArrayList<>(rows.gather(owners, count, scratch).columns());
        }
        List<Vector> columns = new ArrayList<>();
        rows.gather(owners, 1, scratch)
                .flat(scratch)
                .columns()
                .forEach(value -> columns.add(Vectors.repeat(value, count, scratch)));
        return columns;
    }

    /// How many rows each row gives at least. Null if that is none.
    private int @Nullable [] leastLengths(List<ListVector> lists, int rows, Scratch scratch) {
        boolean pads = plan.pads() && lists.size() > 1;
        if (!pads && !plan.keepsEmpty()) {
            return null;
        }
        int[] least = scratch.ints(rows);
        Arrays.fill(least, 0, rows, plan.keepsEmpty() ? 1 : 0);
        for (int i = 0; pads && i < lists.size(); i++) {
            ListVector list = lists.get(i);
            for (int row = 0; row < rows; row++) {
                least[row] = Math.max(least[row], list.isNull(row) ? 0 : list.length(row));
            }
        }
        return least;
    }

    /// The arrays with one element for each row to come: none for NULL, and defaults where they are
    /// too short.
    private static ListVector asRows(
            ListVector lists, DataType element, int @Nullable [] least, Scratch scratch) {
        if (least == null && lists.validity() == null) {
            return lists;
        }
        VectorBuilder filled = new VectorBuilder(DataType.array(element), lists.size(), scratch);
        for (int row = 0; row < lists.size(); row++) {
            int length = lists.isNull(row) ? 0 : lists.length(row);
            if (length > 0) {
                filled.child(0).appendFlat(lists.elements(), lists.offsets()[row], length);
            }
            for (; least != null && length < least[row]; length++) {
                filled.child(0).appendDefault();
            }
            filled.endRow();
        }
        return (ListVector) filled.build();
    }
}
