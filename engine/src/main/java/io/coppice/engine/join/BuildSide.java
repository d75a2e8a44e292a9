package io.coppice.engine.join;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.hash.BytesTable;
import io.coppice.core.hash.StringNumbers;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.buffer.RowPiece;
import io.coppice.sql.plan.Rewrites;
import java.util.List;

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

    /// One column of some pieces, with the row of defaults after them.
    static Vector column(List<RowPiece.InMemory> pieces, int column, DataType type) {
        VectorBuilder rows = new VectorBuilder(type, Math.toIntExact(RowPiece.rows(pieces) + 1));
        Scratch scratch = RowPiece.rows(pieces) > Batch.ROWS ? new Scratch() : Scratch.HEAP;
        for (RowPiece.InMemory piece : pieces) {
            rows.append(piece.batch().column(column), scratch);
            scratch.release(0);
        }
        rows.appendDefault();
        return coded(rows.build());
    }

    private static Vector coded(Vector column) {
        if (!(column instanceof BytesVector strings) || strings.size() > MOST_CODED_ROWS) {
            return column;
        }
        BytesTable entries = new BytesTable();
        int[] codes = new int[strings.size()];
        if (strings.size() > Batch.ROWS) {
            new StringNumbers(entries, true)
                    .number(strings.slice(0, Batch.ROWS, Scratch.HEAP), codes, Scratch.HEAP);
            // Strings that seldom repeat are their own dictionary.
            if (entries.size() > Batch.ROWS * 3 / 4) {
                return new DictionaryVector(
                        strings.withValidity(null, Scratch.HEAP),
                        true,
                        Vectors.sequence(0, strings.size(), Scratch.HEAP),
                        strings.size(),
                        strings.validity());
            }
        }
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

    /// Expressions over the columns, for some rows, as flat vectors.
    Batch evaluate(List<Expression> expressions, int[] rows, int count) {
        List<Column> read = List.copyOf(Rewrites.columns(expressions));
        Batch inputs =
                new Batch(
                        read.stream()
                                .map(column ->
                                        gather(column, column.type(), rows, count, Scratch.HEAP))
                                .toList(),
                        count);
        return new Evaluator(expressions, read).evaluate(inputs, Scratch.HEAP).flat(Scratch.HEAP);
    }
}
