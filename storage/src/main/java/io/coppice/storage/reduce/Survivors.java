package io.coppice.storage.reduce;

import io.coppice.core.expression.Column;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.List;

/// The reducers that keep some of a key's rows as they are.
final class Survivors {
    private Survivors() {}

    /// The row with the highest version, and of those the last.
    static Batch replacing(
            KeyGroups groups,
            List<Column> declared,
            List<Vector> arguments,
            boolean visibleOnly,
            Scratch scratch) {
        int[] starts = groups.starts();
        long[] versions = arguments.isEmpty() ? null : arguments.getFirst().longs(scratch);
        long flip =
                !declared.isEmpty() && declared.getFirst().type().ordersUnsigned()
                        ? Long.MIN_VALUE
                        : 0;
        long[] deleted =
                visibleOnly && arguments.size() == 2 ? arguments.getLast().longs(scratch) : null;
        int[] kept = scratch.ints(groups.count());
        int count = 0;
        for (int group = 0; group < groups.count(); group++) {
            int best = starts[group + 1] - 1;
            for (int row = best - 1; versions != null && row >= starts[group]; row--) {
                best = (versions[row] ^ flip) > (versions[best] ^ flip) ? row : best;
            }
            kept[count] = best;
            count += deleted == null || deleted[best] == 0 ? 1 : 0;
        }
        return groups.rows().gather(kept, count, scratch);
    }

    /// The last state if states outnumber cancels, and the first cancel if cancels do. If they are
    /// even and a state comes last, both stay, since the cancel is for an earlier part's row.
    static Batch collapsing(KeyGroups groups, long[] signs, boolean visibleOnly, Scratch scratch) {
        int[] starts = groups.starts();
        int[] kept = scratch.ints(groups.rows().rows());
        int count = 0;
        for (int group = 0; group < groups.count(); group++) {
            long balance = 0;
            int firstCancel = -1;
            int lastState = -1;
            for (int row = starts[group]; row < starts[group + 1]; row++) {
                balance += signs[row];
                lastState = signs[row] > 0 ? row : lastState;
                firstCancel = signs[row] < 0 && firstCancel < 0 ? row : firstCancel;
            }
            boolean both = balance == 0 && lastState == starts[group + 1] - 1;
            if ((balance < 0 || both) && !visibleOnly) {
                kept[count++] = firstCancel;
            }
            if (balance > 0 || both) {
                kept[count++] = lastState;
            }
        }
        return groups.rows().gather(kept, count, scratch);
    }

    /// Each row cancels the latest one of the other sign, in whichever order they came.
    static Batch versionedCollapsing(KeyGroups groups, long[] signs, Scratch scratch) {
        int[] starts = groups.starts();
        int[] kept = scratch.ints(groups.rows().rows());
        int count = 0;
        for (int group = 0; group < groups.count(); group++) {
            for (int row = starts[group], before = count; row < starts[group + 1]; row++) {
                if (count > before && signs[kept[count - 1]] != signs[row]) {
                    count--;
                } else {
                    kept[count++] = row;
                }
            }
        }
        return groups.rows().gather(kept, count, scratch);
    }
}
