package io.coppice.engine.operator;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.hash.BytesTable;
import io.coppice.core.hash.StringNumbers;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.schedule.Sink;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Rewrites;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/// The rows of a join's right side, in memory.
///
/// After the last row comes one of defaults, [#missingRow()], which stands in where an outer join
/// has no match.
///
/// @param columns the columns that the join's output or residual reads
/// @param values one vector for each; strings are coded, so that grouping by them hashes each only
///   once
record BuildSide(List<Column> columns, Batch values, JoinIndex index) {
    private static final int MOST_CODED_ROWS = 1 << 20;

    static BuildSide collect(Plan.Join join, Pipeline input, Demand demand, Reservation memory) {
        List<Expression> used = new ArrayList<>(Assignment.values(join.outputs()));
        if (join.residual() != null) {
            used.add(join.residual());
        }
        Set<Column> read = Rewrites.columns(used);
        List<Column> columns = join.right().output().stream().filter(read::contains).toList();
        List<DataType> types = columns.stream().map(column -> outputType(join, column)).toList();
        List<DataType> keyTypes = join.rightKeys().stream().map(Expression::type).toList();
        int width = keyTypes.size();

        BatchBuilder keys = new BatchBuilder(keyTypes, 0);
        BatchBuilder rows = new BatchBuilder(types, 0);
        Sink collecting =
                (batch, worker) -> {
                    worker.awaitTurn();
                    keys.append(
                            new Batch(batch.columns().subList(0, width), batch.rows()),
                            worker.scratch());
                    rows.append(
                            new Batch(
                                    batch.columns().subList(width, width + columns.size()),
                                    batch.rows()),
                            worker.scratch());
                    // The index that is to come takes about 40 bytes a row.
                    memory.update(keys.byteSize() + rows.byteSize() + 40L * rows.rows());
                };
        List<Expression> layout =
                Stream.concat(join.rightKeys().stream(), columns.stream()).toList();
        input.run(
                join.right(),
                demand,
                () -> Sinks.project(layout, join.right().output(), collecting));

        JoinIndex index =
                new JoinIndex(keyTypes.stream().map(DataType::bare).toList(), keys.build());
        memory.update(rows.byteSize() + index.byteSize());
        rows.append(Batch.ofDefaults(types), Scratch.HEAP);
        return new BuildSide(
                columns,
                new Batch(
                        rows.build().columns().stream().map(BuildSide::coded).toList(),
                        rows.rows()),
                index);
    }

    private static DataType outputType(Plan.Join join, Column column) {
        return join.outputs().stream()
                .filter(output -> output.value().equals(column))
                .map(output -> output.target().type())
                .findAny()
                .orElse(column.type());
    }

    private static Vector coded(Vector column) {
        if (!(column instanceof BytesVector strings) || strings.size() > MOST_CODED_ROWS) {
            return column;
        }
        BytesTable entries = new BytesTable();
        int[] codes = new int[strings.size()];
        new StringNumbers(entries, true).number(strings, codes, Scratch.HEAP);
        return new DictionaryVector(
                entries.entries(), true, codes, strings.size(), strings.validity());
    }

    int missingRow() {
        return values.rows() - 1;
    }

    /// A column's values in some rows. A column that is not nullable gets no NULLs, even if it is
    /// held with one.
    Vector gather(Column column, DataType type, int[] rows, int count, Scratch scratch) {
        Vector gathered = values.column(columns.indexOf(column)).gather(rows, count, scratch);
        return type.nullable() || gathered.validity() == null
                ? gathered
                : gathered.withValidity(null, scratch);
    }
}
