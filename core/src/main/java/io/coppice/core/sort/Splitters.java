package io.coppice.core.sort;

import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.List;

/// Rows in rising order that cut the order of some keys into ranges, so that each range can be
/// sorted by itself. Range `i` holds the rows after splitter `i - 1`, up to and with splitter `i`.
/// A splitter that repeats stands for a frequent key, whose rows get the range between its first
/// two copies.
///
/// Many threads may use it.
public final class Splitters {
    private static final int SAMPLES_PER_RANGE = 16;

    private final List<SortOrder> orders;
    private final List<Vector> keys;
    private final int count;
    // Whether each splitter ties with the next.
    private final boolean[] repeats;
    private final RankSearch leading;

    /// @param sorted the splitters, with a column for each key
    public Splitters(List<SortOrder> orders, Batch sorted) {
        this.orders = orders;
        keys = sorted.flat(Scratch.HEAP).columns();
        count = sorted.rows();
        repeats = new boolean[count + 1];
        leading =
                new RankSearch(
                        KeyRanks.leading(orders.getFirst(), keys.getFirst(), Scratch.HEAP), count);
        for (int i = 0; i + 1 < count; i++) {
            repeats[i] = SortOrder.compare(orders, keys, i, keys, i + 1) == 0;
        }
    }

    /// How many rows a sample should have, for so many ranges.
    public static int sampleRows(int ranges) {
        return SAMPLES_PER_RANGE * ranges;
    }

    /// Cuts a sample, whose first columns are the keys, into even ranges.
    public static Splitters even(List<SortOrder> orders, Batch sample, int ranges) {
        int[] places = new int[ranges - 1];
        Arrays.setAll(places, i -> (int) ((i + 1L) * sample.rows() / ranges));
        return at(orders, sample, places);
    }

    /// The rows at some rising places of the sorted sample.
    public static Splitters at(List<SortOrder> orders, Batch sample, int... places) {
        Batch keys = new Batch(sample.columns().subList(0, orders.size()), sample.rows());
        int[] sorted = Sorter.sort(orders, keys.columns(), keys.rows(), Scratch.HEAP);
        int[] chosen = Arrays.stream(places).map(place -> sorted[place]).toArray();
        return new Splitters(orders, keys.gather(chosen, chosen.length, Scratch.HEAP));
    }

    /// The splitters, as a flat vector for each key.
    public List<Vector> keys() {
        return keys;
    }

    public int ranges() {
        return count + 1;
    }

    /// Whether all rows of a range tie.
    public boolean isOneKey(int range) {
        return range > 0 && repeats[range - 1];
    }

    /// Each row's range. The batch's first columns are the keys.
    public int[] rangesOf(Batch batch, Scratch scratch) {
        int[] ranges = scratch.ints(batch.rows());
        int mark = scratch.mark();
        new Search(batch.rows(), ranges, scratch).run(batch.columns());
        scratch.release(mark);
        return ranges;
    }

    /// A bit for each row that does not come after the first splitter.
    public long[] upToFirst(Batch batch, Scratch scratch) {
        int rows = batch.rows();
        long[] bits = KeyRanks.upTo(orders.getFirst(), batch.column(0), keys.getFirst(), scratch);
        if (Bits.count(bits, rows) > 0
                && !(orders.size() == 1
                        && KeyRanks.isWhole(orders.getFirst(), batch.column(0), keys.getFirst()))) {
            int[] picked = scratch.ints(rows + Long.SIZE);
            int found = Bits.positions(bits, rows, picked);
            int[] ranges =
                    rangesOf(
                            new Batch(batch.columns().subList(0, orders.size()), rows)
                                    .gather(picked, found, scratch),
                            scratch);
            for (int i = 0; i < found; i++) {
                bits[picked[i] >>> 6] &= ~((long) (-ranges[i] >>> 31) << picked[i]);
            }
        }
        return bits;
    }

    /// Narrows, for each row, the splitters from `lows[row]` up to `highs[row]` that it ties with
    /// so far.
    private final class Search {
        private final int[] lows;
        private final int[] highs;
        private final long[] ranks;
        private final long[] splitterRanks;
        private final int[] splitters;
        private final Scratch scratch;
        // The rows that tie in all keys so far, and those that go on to the present key's next
        // step.
        private final int[] tied;
        private final int[] open;
        private int tiedCount;

        Search(int rows, int[] lows, Scratch scratch) {
            this.lows = lows;
            this.scratch = scratch;
            highs = scratch.ints(rows);
            ranks = scratch.longs(rows);
            splitterRanks = scratch.longs(count + 1);
            splitters = Vectors.sequence(0, count, scratch);
            tied = scratch.ints(rows);
            open = scratch.ints(rows);
        }

        void run(List<Vector> columns) {
            searchLeading(
                    KeyRanks.leading(orders.getFirst(), columns.getFirst(), scratch),
                    columns.getFirst().size());
            int first =
                    KeyRanks.isWhole(orders.getFirst(), columns.getFirst(), keys.getFirst())
                            ? 1
                            : 0;
            for (int key = first; key < orders.size() && tiedCount > 0; key++) {
                int left = tiedCount;
                System.arraycopy(tied, 0, open, 0, left);
                tiedCount = 0;
                narrow(orders.get(key), columns.get(key).flat(scratch), keys.get(key), left);
            }
            for (int i = 0; i < tiedCount; i++) {
                lows[tied[i]] += repeats[lows[tied[i]]] ? 1 : 0;
            }
        }

        private void narrow(SortOrder order, Vector column, Vector bars, int rows) {
            if (!KeyRanks.has(order)) {
                compareWhole(order, column, bars, rows);
                return;
            }
            int left = rows;
            for (int step =
                            column.validity() == null && bars.validity() == null
                                    ? 0
                                    : KeyRanks.NULLS;
                    left > 0;
                    step = KeyRanks.next(step)) {
                KeyRanks.rank(bars, order, step, splitters, 0, count, splitterRanks);
                KeyRanks.rank(column, order, step, open, 0, left, ranks);

                left = keepTies(column, step, left);
            }
        }

        private void searchLeading(long[] sought, int rows) {
            leading.find(sought, rows, lows, highs);
            int found = 0;
            for (int row = 0; row < rows; row++) {
                tied[found] = row;
                found += (lows[row] - highs[row]) >>> 31;
            }
            tiedCount = found;
        }

        private int keepTies(Vector column, int step, int rows) {
            int left = 0;
            for (int i = 0; i < rows; i++) {
                int row = open[i];
                long rank = ranks[i];
                int high = highs[row];
                int low = firstNotBelow(rank, lows[row], high);
                lows[row] = low;
                if (low < high && splitterRanks[low] == rank) {
                    highs[row] =
                            splitterRanks[high - 1] == rank
                                    ? high
                                    : splitterRanks[low + 1] != rank
                                            ? low + 1
                                            : firstNotBelow(rank + 1, low, high);
                    if (KeyRanks.continues(column, row, step)) {
                        open[left++] = row;
                    } else {
                        tied[tiedCount++] = row;
                    }
                }
            }
            return left;
        }

        private int firstNotBelow(long rank, int from, int to) {
            int low = from;
            if (splitterRanks[from] != rank) {
                for (int size = to - from; size > 0; size /= 2) {
                    int half = (size + 1) / 2;
                    low += half & RankSearch.below(splitterRanks[low + half - 1], rank);
                }
            }
            return low;
        }

        private void compareWhole(SortOrder order, Vector column, Vector bars, int rows) {

            for (int i = 0; i < rows; i++) {
                int row = open[i];
                lows[row] =
                        SortedSearch.firstAbove(
                                order, bars, lows[row], highs[row], column, row, -1);
                highs[row] =
                        SortedSearch.firstAbove(order, bars, lows[row], highs[row], column, row, 0);
                if (lows[row] < highs[row]) {
                    tied[tiedCount++] = row;
                }
            }
        }
    }
}
