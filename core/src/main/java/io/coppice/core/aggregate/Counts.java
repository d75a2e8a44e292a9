package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.List;
import java.util.stream.LongStream;

/// Each group's number of rows.
final class Counts implements Accumulator {
    private static final long[] ONES = LongStream.generate(() -> 1).limit(Batch.ROWS).toArray();

    private long[] counts = {};

    long of(int group) {
        return counts[group];
    }

    @Override
    public void grow(int groups) {
        counts = States.grown(counts, groups);
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        if (rows <= ONES.length) {
            States.addRows(counts, ONES, groups, rows, scratch);
            return;
        }
        long[] totals = counts;
        for (int i = 0; i < rows; i++) {
            totals[groups[i]]++;
        }
    }

    @Override
    public void addToGroup(int group, Vector[] arguments, int rows, Scratch scratch) {
        counts[group] += rows;
    }

    @Override
    public void addSummary(int group, Summary summary) {
        counts[group] += summary.count();
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        States.addInto(counts, ((Counts) other).counts, targets, count);
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        return States.slice(counts, from, count, scratch);
    }

    @Override
    public long byteSize() {
        return 8L * counts.length;
    }

    @Override
    public List<DataType> stateTypes() {
        return List.of(DataType.UINT64);
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        return List.of(finish(from, count, scratch));
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        States.addInto(counts, states.getFirst().longs(scratch), groups, rows);
    }
}
