package io.coppice.core.aggregate;

import static java.util.Objects.requireNonNull;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Keeps every value with its group, for the functions that need them all.
final class CollectedValues implements Accumulator {
    /// Makes the groups' results from the arrays of their values.
    interface Finisher {
        Vector apply(ListVector values, Scratch scratch);
    }

    private final DataType type;
    private final int limit;
    private final Finisher finisher;
    private final VectorBuilder values;
    private final VectorBuilder owners = new VectorBuilder(DataType.INT64, 0);
    private @Nullable GroupedRows grouped;
    private int groupCount;

    CollectedValues(DataType type, int limit, Finisher finisher) {
        this.type = type;
        this.limit = limit;
        this.finisher = finisher;
        this.values = new VectorBuilder(type, 0);
    }

    static Recipe array(AggregateCallSite call) {
        int limit = (int) call.parameter(Integer.MAX_VALUE, 1, Integer.MAX_VALUE);
        return new Recipe(
                DataType.array(call.first()),
                Summary.Need.ROWS_THEMSELVES,
                false,
                () -> new CollectedValues(call.first(), limit, (lists, _) -> lists));
    }

    static Recipe joined(AggregateCallSite call) {
        DataType pair = DataType.tuple(call.strings());
        return new Recipe(
                DataType.STRING,
                Summary.Need.ROWS_THEMSELVES,
                true,
                () ->
                        new Forwarding(
                                new CollectedValues(
                                        pair, Integer.MAX_VALUE, CollectedValues::join)) {
                            @Override
                            public void add(
                                    int[] groups, Vector[] arguments, int rows, Scratch scratch) {
                                inner.add(
                                        groups,
                                        new Vector[] {
                                            new TupleVector(
                                                    new Batch(List.of(arguments), rows)
                                                            .flat(scratch)
                                                            .columns(),
                                                    rows,
                                                    null)
                                        },
                                        rows,
                                        scratch);
                            }
                        });
    }

    private static Vector join(ListVector pairs, Scratch scratch) {
        List<Vector> fields = pairs.elements().asTuple(scratch).fields();
        BytesVector strings = fields.getFirst().asBytes(scratch);
        BytesVector separators = fields.getLast().asBytes(scratch);
        VectorBuilder pieces = new VectorBuilder(DataType.STRING, 2 * strings.size(), scratch);
        int[] offsets = scratch.ints(pairs.size() + 1);
        for (int row = 0; row < pairs.size(); row++) {
            offsets[row] = pieces.size();
            for (int i = pairs.offsets()[row]; i < pairs.offsets()[row + 1]; i++) {
                if (i > pairs.offsets()[row]) {
                    pieces.appendRow(separators, i);
                }
                pieces.appendRow(strings, i);
            }
        }
        offsets[pairs.size()] = pieces.size();
        BytesVector all = pieces.build().asBytes(scratch);
        for (int row = 0; row <= pairs.size(); row++) {
            offsets[row] = all.offsets()[offsets[row]];
        }
        return new BytesVector(all.bytes(), offsets, pairs.size());
    }

    /// For wide decimals, which no `long` holds.
    static Recipe quantile(AggregateCallSite call, Levels levels, boolean interpolates) {
        DataType type = call.numberOrTime();
        return new Recipe(
                levels.resultType(type),
                Summary.Need.ROWS_THEMSELVES,
                true,
                () ->
                        new CollectedValues(
                                type,
                                Integer.MAX_VALUE,
                                (lists, scratch) ->
                                        atRanks(type, levels, interpolates, lists, scratch)));
    }

    /// Appends what lies a fraction of the way from one row's value to another's.
    private static void appendBetween(
            Vector values, int below, int above, BigDecimal fraction, VectorBuilder out) {
        BigInteger low = (BigInteger) requireNonNull(Vectors.box(values, below));
        BigInteger high = (BigInteger) requireNonNull(Vectors.box(values, above));
        BigInteger value =
                low.add(
                        new BigDecimal(high.subtract(low))
                                .multiply(fraction)
                                .setScale(0, RoundingMode.HALF_UP)
                                .toBigInteger());
        out.appendWide(value.shiftRight(Long.SIZE).longValue(), value.longValue());
    }

    private static Vector atRanks(
            DataType type, Levels levels, boolean interpolates, ListVector lists, Scratch scratch) {
        Vector all = lists.elements();
        int[] order =
                Sorter.sortWithin(
                        lists.offsets(),
                        lists.size(),
                        List.of(SortOrder.ascending(type)),
                        List.of(all),
                        scratch);
        return levels.results(
                type,
                0,
                lists.size(),
                scratch,
                (row, level, out) -> {
                    int from = lists.offsets()[row];
                    int count = lists.length(row);
                    if (count == 0) {
                        Levels.appendNothing(out);
                    } else if (interpolates) {
                        BigDecimal rank =
                                BigDecimal.valueOf(level).multiply(BigDecimal.valueOf(count - 1));
                        int below = from + rank.intValue();
                        appendBetween(
                                all,
                                order[below],
                                order[Math.min(below + 1, from + count - 1)],
                                rank.remainder(BigDecimal.ONE),
                                out);
                    } else {
                        out.appendRow(
                                all, order[from + Math.min((int) (level * count), count - 1)]);
                    }
                });
    }

    @Override
    public void grow(int groups) {
        if (groups > groupCount) {
            groupCount = groups;
            grouped = null;
        }
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        grouped = null;
        values.append(arguments[0], scratch);
        for (int i = 0; i < rows; i++) {
            owners.appendLong(groups[i]);
        }
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        CollectedValues collected = (CollectedValues) other;
        grouped = null;
        values.append(collected.values.build(), Scratch.HEAP);
        long[] sources = collected.owners.build().longs(Scratch.HEAP);
        for (int i = 0; i < collected.owners.size(); i++) {
            owners.appendLong(targets[(int) sources[i]]);
        }
    }

    @Override
    public List<DataType> stateTypes() {
        return List.of(DataType.array(type));
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        return List.of(lists(from, count, scratch));
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        States.addElements(this, groups, states.getFirst().asList(scratch), false, scratch);
    }

    private ListVector lists(int from, int count, Scratch scratch) {
        if (grouped == null) {
            grouped = GroupedRows.of(owners.build().longs(Scratch.HEAP), owners.size(), groupCount);
        }
        return grouped.lists(values.build(), from, count, limit, scratch);
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        return finisher.apply(lists(from, count, scratch), scratch);
    }

    @Override
    public long byteSize() {
        // Sorting them at the end takes 24 bytes a value.
        return values.byteSize() + owners.byteSize() + 24L * owners.size();
    }
}
