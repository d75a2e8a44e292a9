package io.coppice.core.aggregate;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;

/// `quantileExact` and `quantilesExact` of the long and the double lane. Values are kept as `long`s
/// that order as they do. NaN is left out.
final class ExactQuantiles implements Accumulator {
    private final DataType type;
    private final Levels levels;
    private final long flipped;
    private final GroupedLongs values = new GroupedLongs();

    private ExactQuantiles(DataType type, Levels levels) {
        this.type = type;
        this.levels = levels;
        flipped = type.ordersUnsigned() ? Long.MIN_VALUE : 0;
    }

    static Recipe of(AggregateCallSite call, Levels levels) {
        DataType type = call.numberOrTime();
        return type.lane() == Lane.WIDE
                ? CollectedValues.quantile(call, levels, false)
                : new Recipe(
                        levels.resultType(type),
                        Summary.Need.ROWS_THEMSELVES,
                        true,
                        () -> new ExactQuantiles(type, levels));
    }

    @Override
    public void grow(int groups) {
        values.grow(groups);
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        if (!type.isFloat()) {
            long[] given = arguments[0].longs(scratch);
            long[] kept = scratch.longs(rows);
            for (int i = 0; i < rows; i++) {
                kept[i] = given[i] ^ flipped;
            }
            values.add(groups, kept, rows);
            return;
        }
        double[] given = arguments[0].doubles(scratch);
        for (int i = 0; i < rows; i++) {
            if (!Double.isNaN(given[i])) {
                values.add(groups[i], SortOrder.ordered(Double.doubleToRawLongBits(given[i])));
            }
        }
    }

    private void append(long kept, VectorBuilder out) {
        if (type.isFloat()) {
            out.appendDouble(Double.longBitsToDouble(SortOrder.ordered(kept)));
        } else {
            out.appendLong(kept ^ flipped);
        }
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        values.absorb(((ExactQuantiles) other).values, targets);
    }

    @Override
    public List<DataType> stateTypes() {
        return List.of(DataType.array(type));
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        long[] all = values.arranged();
        VectorBuilder lists = new VectorBuilder(DataType.array(type), count, scratch);
        VectorBuilder elements = lists.child(0);
        for (int group = from; group < from + count; group++) {
            for (int i = values.start(group); i < values.start(group + 1); i++) {
                append(all[i], elements);
            }
            lists.endRow();
        }
        return List.of(lists.build());
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        States.addElements(this, groups, states.getFirst().asList(scratch), false, scratch);
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        long[] all = values.arranged();
        return levels.results(
                type,
                from,
                count,
                scratch,
                (group, level, out) -> {
                    int size = values.count(group);
                    int start = values.start(group);
                    if (size == 0) {
                        Levels.appendNothing(out);
                    } else {
                        append(
                                Selection.select(
                                        all,
                                        start,
                                        start + size,
                                        start + Math.min((int) (level * size), size - 1)),
                                out);
                    }
                });
    }

    @Override
    public long byteSize() {
        return values.byteSize();
    }
}
