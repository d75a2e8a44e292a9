package io.coppice.storage.write;

import io.coppice.core.expression.Evaluator;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.task.Tasks;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.schema.TableSchema;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/// Tells whether rows already lie in the order of a table's sort key.
final class KeyOrder {
    private final TableSchema schema;
    private final List<SortOrder> orders;
    private List<Vector> lastKey = List.of();

    KeyOrder(TableSchema schema) {
        this.schema = schema;
        this.orders = schema.sortOrders();
    }

    /// The flat sort keys of rows that have all stored columns.
    static List<Vector> keys(TableSchema schema, Batch batch) {
        return new Evaluator(schema.sortExpressions(), schema.storedColumns())
                .evaluate(batch, Scratch.HEAP)
                .flat(Scratch.HEAP)
                .columns();
    }

    /// Whether these batches are in order, after all that it was shown before.
    boolean continuesWith(List<Batch> batches, Tasks tasks) {
        if (orders.isEmpty()) {
            return true;
        }
        AtomicBoolean ordered = new AtomicBoolean(true);
        Batch[] ends = new Batch[batches.size()];
        tasks.forEach(
                batches.size(),
                i -> {
                    if (ordered.get()) {
                        int rows = batches.get(i).rows();
                        List<Vector> keys = keys(schema, batches.get(i));
                        ends[i] =
                                new Batch(keys, rows)
                                        .gather(new int[] {0, rows - 1}, 2, Scratch.HEAP);
                        if (!isSorted(keys, rows)) {
                            ordered.set(false);
                        }
                    }
                });
        if (!ordered.get()) {
            return false;
        }
        for (Batch end : ends) {
            if (!lastKey.isEmpty() && SortOrder.compare(orders, lastKey, 1, end.columns(), 0) > 0) {
                return false;
            }
            lastKey = end.columns();
        }
        return true;
    }

    /// Goes key by key, over the neighbours that tie so far.
    private boolean isSorted(List<Vector> keys, int rows) {
        int[] tied = Vectors.sequence(1, rows - 1, Scratch.HEAP);
        int ties = rows - 1;
        for (int key = 0; key < keys.size(); key++) {
            SortOrder order = orders.get(key);
            Vector values = keys.get(key);
            long[] plain =
                    values instanceof LongVector longs && longs.validity() == null
                            ? longs.values()
                            : null;
            long mask = order.rankMask();
            int left = 0;
            for (int i = 0; i < ties; i++) {
                int row = tied[i];
                int step =
                        plain != null
                                ? Long.compareUnsigned(plain[row - 1] ^ mask, plain[row] ^ mask)
                                : order.compare(values, row - 1, values, row);
                if (step > 0) {
                    return false;
                }
                tied[left] = row;
                left += 1 + (step >> 31);
            }
            ties = left;
        }
        return true;
    }
}
