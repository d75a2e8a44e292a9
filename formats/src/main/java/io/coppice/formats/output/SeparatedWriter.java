package io.coppice.formats.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.Escapes;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Lane;
import io.coppice.core.value.DynamicValues;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;

/// TabSeparated, TSKV and CSV.
final class SeparatedWriter extends RowWriter {
    enum Style {
        ESCAPED,
        RAW,
        /// Escaped, with the name ahead of each value.
        KEYED,
        QUOTED,
        /// Quoted, with a byte order mark, CRLF, empty cells for NULL, and no text that runs as a
        /// formula.
        SPREADSHEET
    }

    private final Style style;
    private final byte delimiter;
    private final byte[] nullText;
    private final byte[][] keys;
    private final boolean escapesFormulas;
    private final boolean crlf;
    // Whether a column's text may hold bytes that need the style's protection.
    private final boolean[] guarded;

    /// @param headerRows 1 for the names, 2 for the types too
    SeparatedWriter(Output output, Style style, int headerRows) {
        super(output);
        this.style = style;
        boolean csv = style == Style.QUOTED || style == Style.SPREADSHEET;
        delimiter = csv ? output.settings.csvDelimiterOrComma() : (byte) '\t';
        nullText =
                (style == Style.SPREADSHEET
                                ? ""
                                : csv ? output.settings.csvNull() : output.settings.tsvNull())
                        .getBytes(UTF_8);
        crlf =
                style == Style.SPREADSHEET
                        || (style != Style.KEYED && output.settings.endsWithCrlf(csv));
        escapesFormulas = style == Style.SPREADSHEET || output.settings.escapeFormulas();
        keys = output.fields.stream().map(field -> key(field.name())).toArray(byte[][]::new);
        text.append(style == Style.SPREADSHEET ? "\uFEFF" : "");
        guarded = new boolean[output.fields.size()];
        for (int column = 0; column < guarded.length; column++) {
            DataType type = output.fields.get(column).type();
            guarded[column] =
                    !type.isAnyNumber() && (csv || type.lane() == Lane.BYTES || type.isEnum());
        }
        for (int header = 0; header < headerRows; header++) {
            for (int column = 0; column < guarded.length; column++) {
                Field field = output.fields.get(column);
                writeGuarded(
                        new TextBuffer()
                                .append(header == 0 ? field.name() : field.type().toString()));
                endCell(column);
            }
        }
    }

    @Override
    void writeRow(Batch batch, int row) {
        for (int column = 0; column < guarded.length; column++) {
            Vector vector = batch.column(column);
            if (style == Style.KEYED) {
                text.append(keys[column]);
            }
            if (vector.isNull(row)) {
                text.append(nullText);
            } else if (guarded[column] && !isDynamicNumber(column, vector, row)) {
                writeGuarded(output.cell(output.values.get(column), vector, row));
            } else {
                output.values.get(column).write(vector, row, text);
            }
            endCell(column);
        }
    }

    @Override
    public void append(Appendix appendix, Batch batch) {
        if (style != Style.KEYED) {
            text.append(crlf ? "\r\n" : "\n");
            write(batch);
        }
    }

    private boolean isDynamicNumber(int column, Vector vector, int row) {
        return output.fields.get(column).type().isDynamic()
                && new DynamicValues(output.settings.zone())
                        .typeOf(vector.slice(row, 1, Scratch.HEAP).asBytes(Scratch.HEAP), 0)
                        .isAnyNumber();
    }

    private void endCell(int column) {
        if (crlf && column == guarded.length - 1) {
            text.append('\r');
        }
        text.append(column == guarded.length - 1 ? (byte) '\n' : delimiter);
    }

    private void writeGuarded(TextBuffer cell) {
        byte[] bytes = cell.bytes();
        switch (style) {
            case ESCAPED, KEYED -> Escapes.escape(bytes, 0, cell.size(), text);
            case RAW -> text.append(bytes, 0, cell.size());
            case QUOTED, SPREADSHEET -> {
                text.append('"');
                if (escapesFormulas && startsLikeFormula(cell)) {
                    text.append('\'');
                }
                for (int i = 0; i < cell.size(); i++) {
                    if (bytes[i] == '"') {
                        text.append('"');
                    }
                    text.append(bytes[i]);
                }
                text.append('"');
            }
        }
    }

    private static byte[] key(String name) {
        byte[] plain = name.getBytes(UTF_8);
        TextBuffer escaped = new TextBuffer();
        Escapes.escape(plain, 0, plain.length, escaped);
        return (escaped.toString().replace("=", "\\=") + "=").getBytes(UTF_8);
    }

    /// Spreadsheets may drop leading blanks before they look.
    private static boolean startsLikeFormula(TextBuffer cell) {
        int at = 0;
        while (at < cell.size() && cell.bytes()[at] == ' ') {
            at++;
        }
        return at < cell.size() && "=+-@\t\r\n".indexOf(cell.bytes()[at]) >= 0;
    }
}
