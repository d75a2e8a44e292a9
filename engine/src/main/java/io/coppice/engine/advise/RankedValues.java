package io.coppice.engine.advise;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/// An expression's value in each row of a sample, and that value's place among the distinct ones.
final class RankedValues {
    /// For values in random order the ratio below is 2, and for ordered ones it is near 0.
    private static final double LEAST_SCATTER = 1.5;

    private final DataType type;
    private final Vector values;
    private final int[] ranks;
    private final int[] rowOfRank;

    RankedValues(DataType type, Vector values) {
        this.type = type;
        this.values = values;
        SortOrder ascending = SortOrder.ascending(type);
        int[] order = Sorter.sort(List.of(ascending), List.of(values), values.size(), Scratch.HEAP);
        ranks = new int[values.size()];
        int distinct = 0;
        for (int i = 0; i < ranks.length; i++) {
            int row = order[i];
            if (distinct == 0 || ascending.compare(values, order[distinct - 1], values, row) != 0) {
                order[distinct++] = row;
            }
            ranks[row] = distinct - 1;
        }
        rowOfRank = Arrays.copyOf(order, distinct);
    }

    DataType type() {
        return type;
    }

    Vector values() {
        return values;
    }

    /// NULL counts as one.
    int distinct() {
        return rowOfRank.length;
    }

    /// The distinct values of some rows, in order and without NULL.
    Vector distinctIn(int[] order, int from, int to) {
        BitSet held = new BitSet();
        for (int i = from; i < to; i++) {
            held.set(ranks[order[i]]);
        }
        int[] rows = held.stream().map(rank -> rowOfRank[rank]).toArray();
        return Vectors.withoutNulls(values.gather(rows, rows.length, Scratch.HEAP), Scratch.HEAP);
    }

    /// Whether some rows' values vary without regard to their order. The test is von Neumann's
    /// ratio, of the squared steps between neighbours to the squared distances from the mean.
    boolean isScattered(int[] order, int from, int to) {
        double first = ranks[order[from]];
        double sum = 0;
        double squares = 0;
        double steps = 0;
        double previous = 0;
        for (int i = from; i < to; i++) {
            double rank = ranks[order[i]] - first;
            sum += rank;
            squares += rank * rank;
            steps += (rank - previous) * (rank - previous);
            previous = rank;
        }
        return steps > LEAST_SCATTER * (squares - sum * sum / (to - from));
    }
}
