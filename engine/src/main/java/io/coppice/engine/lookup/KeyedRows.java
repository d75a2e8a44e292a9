package io.coppice.engine.lookup;

import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.hash.RowHashes;
import io.coppice.core.hash.RowTable;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.sql.bind.Lookup;
import io.coppice.sql.plan.Plans;
import io.coppice.storage.schema.TableDefinition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/// Rows in memory, with a hash table over their keys. Of rows with equal keys the first counts. Any
/// thread may search.
public final class KeyedRows implements Lookup {
    private final String function;
    private final TableDefinition owner;
    private final List<Field> fields;
    private final List<Integer> key;
    private final int count;

    /// Each has one more row, with the column's default.
    private final List<Vector> columns = new ArrayList<>();

    private final RowTable table;

    /// Indexes some rows.
    ///
    /// @param function [#IN_DICTIONARY] or [#IN_JOIN]
    /// @param key the places of the key's columns
    public KeyedRows(
            String function,
            TableDefinition owner,
            List<Field> fields,
            List<Integer> key,
            Batch rows,
            List<Literal> defaults) {
        this.function = function;
        this.owner = owner;
        this.fields = fields;
        this.key = key;
        count = rows.rows();
        for (Field field : fields) {
            VectorBuilder column = new VectorBuilder(field.type(), count + 1);
            column.append(rows.column(columns.size()), Scratch.HEAP);
            column.appendRow(defaults.get(columns.size()).value(), 0);
            columns.add(column.build());
        }
        List<Vector> keys = key.stream().map(columns::get).toList();
        table = new RowTable(keys, count + 1, 0, Scratch.HEAP);
        table.add(
                Vectors.sequence(0, count, Scratch.HEAP),
                count,
                new RowHashes().of(keys, count + 1, Scratch.HEAP),
                new int[count + 1],
                Scratch.HEAP);
    }

    public List<Field> fields() {
        return fields;
    }

    /// As it was named when its rows were read.
    public TableDefinition owner() {
        return owner;
    }

    public int count() {
        return count;
    }

    public Batch rows() {
        return new Batch(columns, count + 1).slice(0, count, Scratch.HEAP);
    }

    public long byteSize() {
        return new Batch(columns, count + 1).byteSize() + table.byteSize();
    }

    @Override
    public List<DataType> keyTypes() {
        return key.stream().map(place -> fields.get(place).type()).toList();
    }

    @Override
    public List<String> attributes() {
        return IntStream.range(0, fields.size())
                .filter(place -> !key.contains(place))
                .mapToObj(place -> fields.get(place).name())
                .toList();
    }

    @Override
    public Expression has(List<Expression> sought) {
        return call(
                sought,
                "",
                DataType.UINT8,
                (arguments, rows, scratch) -> {
                    int[] found = find(arguments, rows, scratch);
                    long[] values = scratch.longs(rows);
                    for (int row = 0; row < rows; row++) {
                        values[row] = found[row] == count ? 0 : 1;
                    }
                    return new LongVector(values, rows);
                });
    }

    @Override
    public Expression get(String attribute, List<Expression> sought) {
        int place = fields.stream().map(Field::name).toList().indexOf(attribute);
        Vector column = columns.get(place);
        return call(
                sought,
                attribute,
                fields.get(place).type().withLowCardinality(false),
                (arguments, rows, scratch) ->
                        column.gather(find(arguments, rows, scratch), rows, scratch));
    }

    private Expression call(
            List<Expression> sought, String attribute, DataType type, Kernel kernel) {

        return new Call(
                function,
                Plans.concat(
                        sought,
                        List.of(
                                Literal.of(owner.database()),
                                Literal.of(owner.name()),
                                Literal.of(attribute))),
                type,
                new Implementation(
                        kernel,
                        BoundsRule.UNKNOWN,
                        Implementation.Form.SEES_NULLS,
                        false,
                        true,
                        20,
                        null,
                        null));
    }

    /// For each key its row, or else the row of the defaults.
    private int[] find(Vector[] arguments, int rows, Scratch scratch) {
        List<Vector> sought =
                Arrays.stream(arguments, 0, key.size()).map(part -> part.flat(scratch)).toList();
        int[] found = scratch.ints(rows);
        table.find(
                sought,
                Vectors.sequence(0, rows, scratch),
                rows,
                new RowHashes().of(sought, rows, scratch),
                found,
                scratch);
        for (int row = 0; row < rows; row++) {
            found[row] = found[row] == RowTable.ABSENT ? count : found[row];
        }
        return found;
    }
}
