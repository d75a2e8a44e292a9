package io.coppice.engine.advise;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;

/// One row of the advisor's answer.
///
/// @param statement ready to run, or empty if there is nothing to run
/// @param rowsNow what all the queries together read of the table as it is
/// @param rowsAfter what they would read after the statement
/// @param worseQueries some of those that would read clearly more, the worst first
public record Advice(
        Kind kind,
        String statement,
        String reason,
        long rowsNow,
        long rowsAfter,
        List<String> worseQueries,
        long bytesToRewrite) {
    public static final List<Field> FIELDS =
            List.of(
                    new Field("rank", DataType.UINT32),
                    new Field("kind", DataType.STRING),
                    new Field("statement", DataType.STRING),
                    new Field("reason", DataType.STRING),
                    new Field("rows_now", DataType.UINT64),
                    new Field("rows_after", DataType.UINT64),
                    new Field("worse_queries", DataType.array(DataType.STRING)),
                    new Field("bytes_to_rewrite", DataType.UINT64));

    public enum Kind {
        /// Another clustering key.
        KEY,
        /// A skip index.
        INDEX,
        /// The same key, with the parts merged.
        MERGE,
        /// No change is worth its rewrite.
        GOOD,
        /// There is nothing to go by, or nothing that may be changed.
        NONE,
        WARNING
    }

    /// A row without a statement.
    static Advice remark(Kind kind, String reason, long rowsNow) {
        return new Advice(kind, "", reason, rowsNow, rowsNow, List.of(), 0);
    }

    /// The rows, ranked in this order, with the columns of [#FIELDS].
    public static Batch toBatch(List<Advice> rows) {
        List<VectorBuilder> columns =
                FIELDS.stream().map(field -> new VectorBuilder(field.type(), rows.size())).toList();
        for (Advice row : rows) {
            Iterator<VectorBuilder> column = columns.iterator();
            column.next().appendLong(columns.getFirst().size() + 1L);
            column.next().appendString(row.kind.name().toLowerCase(Locale.ROOT));
            column.next().appendString(row.statement);
            column.next().appendString(row.reason);
            column.next().appendLong(row.rowsNow);
            column.next().appendLong(row.rowsAfter);
            VectorBuilder worse = column.next();
            row.worseQueries.forEach(worse.child(0)::appendString);
            worse.endRow();
            column.next().appendLong(row.bytesToRewrite);
        }
        return new Batch(columns.stream().map(VectorBuilder::build).toList(), rows.size());
    }
}
