package io.coppice.formats.output;

import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.formats.FormatSettings;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Rows as they stand after `INSERT ... VALUES`, alone or in such statements.
final class ValuesWriter extends RowWriter {
    private final String head;
    private final long rowsOfStatement;
    private final String comma;

    ValuesWriter(Output output, FormatSettings.@Nullable SqlInserts statements) {
        super(output);
        head = statements == null ? "" : head(statements, output.fields);
        rowsOfStatement = statements == null ? Long.MAX_VALUE : statements.rowsOfStatement();
        comma = statements == null ? "," : ", ";
    }

    private static String head(FormatSettings.SqlInserts statements, List<Field> fields) {
        String table =
                statements.table().matches("\\w+(\\.\\w+)?")
                        ? statements.table()
                        : quoted(statements.table());
        return (statements.replaces() ? "REPLACE INTO " : "INSERT INTO ")
                + table
                + (statements.namesColumns()
                        ? fields.stream()
                                .map(field -> quoted(field.name()))
                                .collect(Collectors.joining(", ", " (", ")"))
                        : "")
                + " VALUES ";
    }

    private static String quoted(String name) {
        return "`" + name.replace("\\", "\\\\").replace("`", "``") + "`";
    }

    @Override
    void writeRow(Batch batch, int row) {
        text.append(rows == 0 ? head : rows % rowsOfStatement == 0 ? ";\n" + head : comma)
                .append('(');
        for (int column = 0; column < output.values.size(); column++) {
            output.values
                    .get(column)
                    .writeQuoted(
                            batch.column(column), row, column == 0 ? text : text.append(comma));
        }
        text.append(')');
    }

    @Override
    void writeEnd(Duration elapsed, long rowsRead, long bytesRead) {
        text.append(rows == 0 || head.isEmpty() ? "" : ";\n");
    }
}
