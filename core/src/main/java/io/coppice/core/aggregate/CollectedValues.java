package io.coppice.core.aggregate;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Keeps every value with its group, for the functions that need them all.
final class CollectedValues implements Accumulator {
    /// Appends one group's result, given its values as the rows `order[from .. to)`.
    private interface Finisher {
        void append(Vector values, int[] order, int from, int to, VectorBuilder results);
    }

    private final DataType type;
    private final DataType resultType;
    private final boolean sorted;
    private final Finisher finisher;
    private final VectorBuilder values;
    private final VectorBuilder owners = new VectorBuilder(DataType.INT64, 0);
    private int @Nullable [] order;
    private int[] starts = {};
    private int groupCount;

    private CollectedValues(DataType type, DataType resultType, boolean sorted, Finisher finisher) {
        this.type = type;
        this.resultType = resultType;
        this.sorted = sorted;
        this.finisher = finisher;
        this.values = new VectorBuilder(type, 0);
    }

    static Recipe array(AggregateCallSite call) {
        int limit = (int) call.parameter(Integer.MAX_VALUE, 1, Integer.MAX_VALUE);
        DataType result = DataType.array(call.first());
        Finisher finisher =
                (values, order, from, to, results) -> {
                    for (int i = from; i < to && i - from < limit; i++) {
                        results.child(0).appendRow(values, order[i]);
                    }
                    results.endRow();
                };
        return new Recipe(
                result,
                Summary.Need.ROWS_THEMSELVES,
                false,
                () -> new CollectedValues(call.first(), result, false, finisher));
    }

    /// Integers and floats may be interpolated. Dates and decimals always give one of their values.
    static Recipe quantile(AggregateCallSite call, boolean interpolated) {
        double level = call.parameter(0.5, 0, 1);
        DataType type =
                call.first().isDate() || call.first().isDateTime() ? call.first() : call.number();
        boolean between = interpolated && (type.isInteger() || type.isFloat());
        DataType result = between ? DataType.FLOAT64 : type;
        Finisher finisher =
                (values, order, from, end, results) -> {
                    int to = end;
                    while (to > from
                            && values instanceof DoubleVector floats
                            && Double.isNaN(floats.values()[order[to - 1]])) {
                        to--;
                    }
                    if (to == from && result.isFloat()) {
                        results.appendDouble(Double.NaN);
                    } else if (to == from) {
                        results.appendDefault();
                    } else if (between) {
                        double place = level * (to - from - 1);
                        double weight = place - (int) place;
                        int lower = from + (int) place;
                        double[] pair =
                                AsFloats.of(
                                        type,
                                        values.gather(
                                                new int[] {
                                                    order[lower], order[Math.min(lower + 1, to - 1)]
                                                },
                                                2,
                                                Scratch.HEAP),
                                        Scratch.HEAP);
                        results.appendDouble(
                                weight == 0 ? pair[0] : pair[0] * (1 - weight) + pair[1] * weight);
                    } else {
                        results.appendRow(
                                values,
                                order[Math.min(from + (int) (level * (to - from)), to - 1)]);
                    }
                };
        return new Recipe(
                result,
                Summary.Need.ROWS_THEMSELVES,
                true,
                () -> new CollectedValues(type, result, true, finisher));
    }

    @Override
    public void grow(int groups) {
        groupCount = Math.max(groupCount, groups);
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        values.append(arguments[0], scratch);
        for (int i = 0; i < rows; i++) {
            owners.appendLong(groups[i]);
        }
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        CollectedValues collected = (CollectedValues) other;
        values.append(collected.values.build(), Scratch.HEAP);
        long[] sources = collected.owners.build().longs(Scratch.HEAP);
        for (int i = 0; i < collected.owners.size(); i++) {
            owners.appendLong(targets[(int) sources[i]]);
        }
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        Vector all = values.build();
        if (order == null) {
            List<SortOrder> orders =
                    List.of(SortOrder.ascending(DataType.INT64), SortOrder.ascending(type));
            order =
                    Sorter.sort(
                            orders.subList(0, sorted ? 2 : 1),
                            List.of(owners.build(), all),
                            all.size(),
                            Scratch.HEAP);
            starts = new int[groupCount + 1];
            long[] groups = owners.build().longs(Scratch.HEAP);
            for (int i = 0; i < all.size(); i++) {
                starts[(int) groups[i] + 1]++;
            }
            for (int group = 0; group < groupCount; group++) {
                starts[group + 1] += starts[group];
            }
        }
        VectorBuilder results = new VectorBuilder(resultType, count, scratch);
        for (int group = from; group < from + count; group++) {
            finisher.append(all, order, starts[group], starts[group + 1], results);
        }
        return results.build();
    }

    @Override
    public long byteSize() {
        // Sorting them at the end takes 24 bytes a value.
        return values.byteSize() + owners.byteSize() + 24L * owners.size();
    }
}
