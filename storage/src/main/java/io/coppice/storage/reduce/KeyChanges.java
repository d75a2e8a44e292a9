package io.coppice.storage.reduce;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.List;

/// Finds where the key changes in sorted rows.
public final class KeyChanges {
    private KeyChanges() {}

    /// The first row, and each whose key differs from the one before.
    ///
    /// @param rows flat, with the keys first
    public static long[] of(List<SortOrder> orders, Batch rows, Scratch scratch) {
        int count = rows.rows();
        long[] changes = scratch.clearBits(count);
        Bits.set(changes, 0);
        for (int key = 0; key < orders.size(); key++) {
            Vector column = rows.column(key);
            if (column instanceof LongVector longs && column.validity() == null) {
                long[] values = longs.values();
                for (int i = 1; i < count; i++) {
                    long difference = values[i] ^ values[i - 1];
                    changes[i >>> 6] |= (difference | -difference) >>> 63 << i;
                }
            } else {
                SortOrder order = orders.get(key);
                for (int i = 1; i < count; i++) {
                    if (!Bits.get(changes, i) && order.compare(column, i - 1, column, i) != 0) {
                        Bits.set(changes, i);
                    }
                }
            }
        }
        return changes;
    }
}
