package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.type.Field;
import java.util.List;

/// Reads CSV and TSV cells into columns.
///
/// @param targets for each cell of a record, the column that it fills, or -1
/// @param emptyIsNull whether an empty TSV cell is NULL even for a string, as it is where types are
///   inferred
record SeparatedParser(Dialect dialect, List<Integer> targets, boolean emptyIsNull) {
    void parse(Chunk chunk, RowCollector rows) {
        int[] columns = targets.stream().mapToInt(Integer::intValue).toArray();
        boolean emptyIsText = dialect.syntax() == InputFormat.Syntax.TSV && !emptyIsNull;
        Cells cells = new Cells(dialect, chunk);
        // With one column, a blank line is a row.
        while (columns.length == 1 ? cells.next() : cells.nextFilled()) {
            cells.checkWidth(columns.length);
            for (int cell = 0; cell < columns.length; cell++) {
                int column = columns[cell];
                byte kind = cells.kinds[cell];
                if (column < 0 || (kind == Cells.EMPTY && !emptyIsText)) {
                    continue;
                }
                boolean taken =
                        kind == Cells.NULL
                                ? rows.addNull(column)
                                : rows.readers[column].readText(
                                                cells.bytes,
                                                cells.starts[cell],
                                                cells.ends[cell],
                                                rows.builders[column])
                                        || cells.starts[cell] == cells.ends[cell];
                if (!taken) {
                    throw refusal(cells, cell, rows, column);
                }
            }
            rows.endRow();
        }
    }

    private CoppiceException refusal(Cells cells, int cell, RowCollector rows, int column) {
        Field field = rows.fields.get(column);
        String place = "line " + cells.line + ", column " + field.name();
        if (cells.kinds[cell] == Cells.NULL) {
            return dialect.error(place, rows.nullRefusal(column));
        }
        String value = Dialect.shown(cells.bytes, cells.starts[cell], cells.ends[cell]);
        String setting =
                dialect.syntax() == InputFormat.Syntax.CSV
                        ? "format_csv_null_representation"
                        : "format_tsv_null_representation";
        String advice =
                value.chars().anyMatch(Character::isDigit)
                        ? ""
                        : ". To take it as NULL, "
                                + (field.type().nullable() ? "" : "make the column Nullable and ")
                                + "set "
                                + setting
                                + " = "
                                + value;
        return dialect.error(
                place,
                Dialect.unreadable(cells.bytes, cells.starts[cell], cells.ends[cell], field.type())
                        + advice);
    }
}
