package io.coppice.core.aggregate;

import io.coppice.core.sort.RowOrder;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.text.Int128;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.WideVector;
import java.math.BigInteger;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The rows of one group at a time, for a function that needs them all to give its result.
final class GroupRows {
    /// Appends one group's result.
    interface Result {
        void append(GroupRows rows, VectorBuilder out);
    }

    /// Makes the rows that are kept from a batch of arguments. One with a NULL is left out.
    interface Input {
        Input AS_GIVEN = (arguments, _, _) -> List.of(arguments);

        List<Vector> of(Vector[] arguments, int rows, Scratch scratch);
    }

    private final List<DataType> types;
    private final List<Vector> columns;
    private final double[] @Nullable [] floats;
    private int from;
    private int size;

    private GroupRows(List<DataType> types, List<Vector> columns) {
        this.types = types;
        this.columns = columns;
        floats = new double[columns.size()][];
    }

    /// Keeps each group's rows in the order in which they came.
    ///
    /// @param sorted how many of the first columns the rows are sorted by before `result` sees them
    static Recipe collected(
            List<DataType> kept, Input input, int sorted, DataType type, Result result) {
        return recipe(
                type,
                (arguments, rows, scratch) -> {
                    List<Vector> fields =
                            new Batch(input.of(arguments, rows, scratch), rows)
                                    .flat(scratch)
                                    .columns();
                    long[] valid = null;
                    for (Vector field : fields) {
                        valid = Bits.both(valid, field.validity(), rows, scratch);
                    }
                    return List.of(new TupleVector(fields, rows, valid));
                },
                () ->
                        new CollectedValues(
                                DataType.tuple(kept),
                                Integer.MAX_VALUE,
                                finisher(kept, sorted, type, result)));
    }

    /// Keeps each group's distinct rows, in the order in which they first came, with one more
    /// column: the sum of their weights.
    ///
    /// @param input gives the keys, and then the weight if there is one
    static Recipe tallied(
            List<DataType> keys,
            Input input,
            boolean weighted,
            int sorted,
            DataType type,
            Result result) {
        Recipe weights = weighted ? Sums.sum(DataType.UINT64) : AggregateFunctions.count();
        return recipe(
                type,
                input,
                () ->
                        new Subgroups(
                                keys,
                                List.of(weights),
                                finisher(
                                        States.joined(keys, List.of(DataType.UINT64)),
                                        sorted,
                                        type,
                                        result)));
    }

    static Recipe recipe(DataType type, Input input, Supplier<Accumulator> accumulators) {
        return new Recipe(
                type,
                Summary.Need.ROWS_THEMSELVES,
                true,
                () ->
                        new Forwarding(accumulators.get()) {
                            @Override
                            public void add(
                                    int[] groups, Vector[] arguments, int rows, Scratch scratch) {
                                States.addValues(
                                        inner,
                                        groups,
                                        input.of(arguments, rows, scratch),
                                        rows,
                                        scratch);
                            }
                        });
    }

    static CollectedValues.Finisher finisher(
            List<DataType> types, int sorted, DataType type, Result result) {
        return (lists, scratch) -> {
            int total = lists.offsets()[lists.size()];
            List<Vector> fields = lists.elements().asTuple(scratch).fields();
            int[] order =
                    sorted == 0
                            ? null
                            : Sorter.sortWithin(
                                    lists.offsets(),
                                    lists.size(),
                                    types.subList(0, sorted).stream()
                                            .map(SortOrder::ascending)
                                            .toList(),
                                    fields.subList(0, sorted),
                                    scratch);
            GroupRows rows =
                    new GroupRows(
                            types,
                            fields.stream()
                                    .map(field ->
                                            (order == null
                                                            ? field
                                                            : field.gather(order, total, scratch))
                                                    .flat(scratch))
                                    .toList());
            VectorBuilder out = new VectorBuilder(type, lists.size(), scratch);
            for (int group = 0; group < lists.size(); group++) {
                rows.from = lists.offsets()[group];
                rows.size = lists.length(group);
                result.append(rows, out);
            }
            return out.build();
        };
    }

    int size() {
        return size;
    }

    int width() {
        return columns.size();
    }

    long whole(int column, int row) {
        return ((LongVector) columns.get(column)).values()[from + row];
    }

    double real(int column, int row) {
        double[] values = floats[column];
        if (values == null) {
            values = AsFloats.of(types.get(column), columns.get(column), Scratch.HEAP);
            floats[column] = values;
        }
        return values[from + row];
    }

    /// An integer, or a decimal without its point.
    BigInteger exact(int column, int row) {
        if (columns.get(column) instanceof WideVector wide) {
            return Int128.toBig(wide.high()[from + row], wide.low()[from + row]);
        }
        long value = whole(column, row);
        return Int128.toBig(types.get(column).ordersUnsigned() ? 0 : value >> 63, value);
    }

    static void appendExact(BigInteger value, VectorBuilder out) {
        if (out.type().lane() == Lane.WIDE) {
            out.appendWide(value.shiftRight(Long.SIZE).longValue(), value.longValue());
        } else {
            out.appendLong(value.longValue());
        }
    }

    void write(int column, int row, TextBuffer out) {
        out.append(((BytesVector) columns.get(column)).get(from + row));
    }

    /// In a tally.
    long weight(int row) {
        return whole(columns.size() - 1, row);
    }

    long totalWeight() {
        long total = 0;
        for (int row = 0; row < size; row++) {
            total += weight(row);
        }
        return total;
    }

    int compare(int column, int row, int other) {
        return RowOrder.compare(
                types.get(column),
                columns.get(column),
                from + row,
                columns.get(column),
                from + other);
    }

    boolean isAmong(int column, int row, Vector values) {
        return IntStream.range(0, values.size())
                .anyMatch(i ->
                        RowOrder.compare(
                                        types.get(column),
                                        columns.get(column),
                                        from + row,
                                        values,
                                        i)
                                == 0);
    }

    void copy(int column, int row, VectorBuilder out) {
        out.appendRow(columns.get(column), from + row);
    }

    /// Appends some rows of a column as an array.
    void copy(int column, IntStream rows, VectorBuilder out) {
        rows.forEachOrdered(row -> copy(column, row, out.child(0)));
        out.endRow();
    }

    /// The rows by a column, with equal ones in their order.
    int[] orderBy(int column, boolean descending) {
        return IntStream.range(0, size)
                .boxed()
                .sorted((a, b) -> descending ? compare(column, b, a) : compare(column, a, b))
                .mapToInt(row -> row)
                .toArray();
    }

    static void appendFloats(VectorBuilder tuple, double... fields) {
        for (int i = 0; i < fields.length; i++) {
            tuple.child(i).appendDouble(fields[i]);
        }
        tuple.endRow();
    }

    static DataType floats(String... names) {
        return DataType.tuple(Collections.nCopies(names.length, DataType.FLOAT64), List.of(names));
    }
}
