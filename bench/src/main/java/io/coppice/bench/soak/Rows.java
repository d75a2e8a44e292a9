package io.coppice.bench.soak;

import java.util.Arrays;
import java.util.function.IntPredicate;

/// What a table of `id` and `v` holds at one moment: for each id, how many rows, and their sum.
final class Rows {
    /// What [#totals] gives, in SQL.
    static final String TOTALS = "count(), coalesce(sum(v), 0), coalesce(sum(v * id), 0)";

    private final int[] counts;
    private final long[] sums;

    Rows(int ids) {
        this(new int[ids], new long[ids]);
    }

    private Rows(int[] counts, long[] sums) {
        this.counts = counts;
        this.sums = sums;
    }

    Rows copy() {
        return new Rows(counts.clone(), sums.clone());
    }

    int ids() {
        return counts.length;
    }

    void insert(int id, long value) {
        counts[id]++;
        sums[id] += value;
    }

    void replace(int id, long value) {
        counts[id] = 1;
        sums[id] = value;
    }

    void add(int from, int to, long amount) {
        for (int id = from; id < to; id++) {
            sums[id] += amount * counts[id];
        }
    }

    void delete(int from, int to) {
        Arrays.fill(counts, from, to, 0);
        Arrays.fill(sums, from, to, 0);
    }

    String totals(IntPredicate chosen) {
        long count = 0;
        long sum = 0;
        long weighted = 0;
        for (int id = 0; id < counts.length; id++) {
            if (chosen.test(id)) {
                count += counts[id];
                sum += sums[id];
                weighted += sums[id] * id;
            }
        }
        return count + "\t" + sum + "\t" + weighted;
    }
}
