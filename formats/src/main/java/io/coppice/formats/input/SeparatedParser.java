package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.type.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Reads [Cells] into columns.
final class SeparatedParser {
    private final Dialect dialect;
    private final RowCollector rows;
    // Where types are inferred, an empty cell is NULL even for a string.
    private final boolean emptyIsText;

    SeparatedParser(Dialect dialect, Layout layout, RowCollector rows) {
        this.dialect = dialect;
        this.rows = rows;
        emptyIsText = dialect.syntax() != InputFormat.Syntax.CSV && !layout.inferred();
    }

    /// Reads cells by their place.
    ///
    /// @param targets for each cell of a record, the column that it fills, or -1
    void parse(Chunk chunk, List<Integer> targets) {
        int[] columns = targets.stream().mapToInt(Integer::intValue).toArray();
        Cells cells = new Cells(dialect, chunk);
        // With one column, a blank line is a row.
        while (columns.length == 1 ? cells.next() : cells.nextFilled()) {
            cells.checkWidth(columns.length);
            for (int cell = 0; cell < columns.length; cell++) {
                if (columns[cell] >= 0) {
                    read(cells, cell, columns[cell]);
                }
            }
            rows.endRow();
        }
    }

    /// Reads cells by their keys.
    void parseKeyed(Chunk chunk, ColumnMatcher matcher) {
        Map<String, Integer> columns = new HashMap<>();
        for (Cells cells = new Cells(dialect, chunk); cells.nextFilled(); rows.endRow()) {
            for (int cell = 0; cell < cells.count; cell++) {
                String key = cells.key(cell);
                if (key.isEmpty()) {
                    continue;
                }
                if (!dialect.settings().skipUnknownFields() && !matcher.knows(key)) {
                    throw dialect.error("line " + cells.line, matcher.unknown(key));
                }
                int column = columns.computeIfAbsent(key, matcher::target);
                if (column >= 0 && rows.isFilled(column)) {
                    throw dialect.error(
                            "line " + cells.line + ", column " + key, "the row has this key twice");
                }
                if (column >= 0) {
                    read(cells, cell, column);
                }
            }
        }
    }

    private void read(Cells cells, int cell, int column) {
        byte kind = cells.kinds[cell];
        if (kind == Cells.EMPTY && !emptyIsText) {
            return;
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
            throw refusal(cells, cell, column);
        }
    }

    private CoppiceException refusal(Cells cells, int cell, int column) {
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
