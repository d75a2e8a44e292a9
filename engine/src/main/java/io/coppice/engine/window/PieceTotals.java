package io.coppice.engine.window;

import java.util.List;

/// A [Fold] of each piece of a [LargePartition], in a tree that gives that of any stretch of them.
final class PieceTotals {
    private final Fold fold;
    // Node `n` is made of nodes `2n` and `2n + 1`, and the second half are the pieces.
    private final long[] values;
    private final long[] counts;

    PieceTotals(Fold fold, List<Fold.Total> pieces) {
        this.fold = fold;
        int size = pieces.size();
        values = new long[2 * size];
        counts = new long[2 * size];
        for (int node = 2 * size - 1; node > 0; node--) {
            values[node] =
                    node >= size
                            ? pieces.get(node - size).value()
                            : fold.combine(values[2 * node], values[2 * node + 1]);
            counts[node] =
                    node >= size
                            ? pieces.get(node - size).count()
                            : counts[2 * node] + counts[2 * node + 1];
        }
    }

    /// Adds each gap to the row before it.
    void addGaps(List<Excerpt.Gap> gaps, Fold.Items items) {
        int size = values.length / 2;
        for (Excerpt.Gap gap : gaps) {
            for (int low = gap.firstPiece() + size, high = gap.endPiece() + size;
                    low < high;
                    low = (low + 1) / 2, high /= 2) {
                if (low % 2 == 1) {
                    add(low, items, gap.row());
                }
                if (high % 2 == 1) {
                    add(high - 1, items, gap.row());
                }
            }
        }
    }

    private void add(int node, Fold.Items items, int row) {
        items.values()[row] = fold.combine(items.values()[row], values[node]);
        items.counts()[row] += counts[node];
    }
}
