package io.coppice.core.sort;

import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;

/// Binary search in a sorted run of a flat vector.
public final class SortedSearch {
    private SortedSearch() {}

    /// The first place from `from` up to `to` whose value comes after row `row` of `sought`, or
    /// with `mostOrder` -1 ties with it.
    public static int firstAbove(
            SortOrder order,
            Vector sorted,
            int from,
            int to,
            Vector sought,
            int row,
            int mostOrder) {
        int low = from;
        int high = to;
        if (sorted instanceof LongVector longs
                && sorted.validity() == null
                && !sought.isNull(row)) {
            long mask = order.rankMask() ^ Long.MIN_VALUE;
            long bar = ((LongVector) sought).values()[row] ^ mask;
            while (low < high) {
                int middle = (low + high) >>> 1;
                boolean above = Long.compare(longs.values()[middle] ^ mask, bar) > mostOrder;
                high = above ? middle : high;
                low = above ? low : middle + 1;
            }
        }
        while (low < high) {
            int middle = (low + high) >>> 1;
            boolean above = Integer.signum(order.compare(sorted, middle, sought, row)) > mostOrder;
            high = above ? middle : high;
            low = above ? low : middle + 1;
        }
        return low;
    }
}
