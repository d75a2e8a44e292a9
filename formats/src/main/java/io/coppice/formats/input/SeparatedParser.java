package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// Reads [Cells] into columns.
final class SeparatedParser {
    private final Dialect dialect;
    private final RowCollector rows;
    private final Spelling[] spellings;
    private final TextBuffer respelled = new TextBuffer();
    // Where types are inferred, an empty cell is NULL even for a string.
    private final boolean emptyIsText;

    SeparatedParser(Dialect dialect, Layout layout, List<Spelling> spellings, RowCollector rows) {
        this.spellings = spellings.toArray(Spelling[]::new);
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
                        : readValue(cells.bytes, cells.starts[cell], cells.ends[cell], column)
                                || cells.starts[cell] == cells.ends[cell];
        if (!taken) {
            throw refusal(cells, cell, column);
        }
    }

    private boolean readValue(byte[] text, int from, int to, int column) {
        Spelling spelling = spellings[column];
        Spelling.Outcome outcome =
                spelling == Spelling.PLAIN
                        ? Spelling.Outcome.SAME
                        : spelling.respell(text, from, to, respelled);
        if (outcome == Spelling.Outcome.CHANGED) {
            return rows.readers[column].readText(
                    respelled.bytes(), 0, respelled.size(), rows.builders[column]);
        }
        // A date that is not of the spelling may still be one that the plain reader knows, such as
        // Unix seconds.
        return (outcome == Spelling.Outcome.SAME || spelling.isOfDates())
                && rows.readers[column].readText(text, from, to, rows.builders[column]);
    }

    /// Whether another spelling would read the value.
    private boolean hasOtherSpelling(byte[] text, int from, int to, int column) {
        DataType type = rows.fields.get(column).type();
        return Habits.hasSpelling(type)
                && Stream.of(Spelling.values())
                        .anyMatch(other ->
                                other != Spelling.PLAIN
                                        && other != spellings[column]
                                        && other.isOfDates() != type.isNumber()
                                        && (other.respell(text, from, to, respelled)
                                                        == Spelling.Outcome.CHANGED
                                                || (spellings[column] == Spelling.DECIMAL_COMMA
                                                        && ByteSearch.find(text, from, to, '.')
                                                                < to)));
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
                hasOtherSpelling(cells.bytes, cells.starts[cell], cells.ends[cell], column)
                        ? ". " + Spelling.advice(!field.type().isNumber())
                        : value.chars().anyMatch(Character::isDigit)
                                ? ""
                                : ". To take it as NULL, "
                                        + (field.type().nullable()
                                                ? ""
                                                : "make the column Nullable and ")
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
