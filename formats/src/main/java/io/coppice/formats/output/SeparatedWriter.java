package io.coppice.formats.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.Escapes;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Vector;

/// TabSeparated and CSV.
final class SeparatedWriter extends RowWriter {
    enum Style {
        ESCAPED,
        RAW,
        QUOTED
    }

    private final Style style;
    private final byte delimiter;
    private final byte[] nullText;
    // Whether a column's text may hold bytes that need the style's protection.
    private final boolean[] guarded;

    /// @param headerRows 1 for the names, 2 for the types too
    SeparatedWriter(Output output, Style style, int headerRows) {
        super(output);
        this.style = style;
        delimiter = style == Style.QUOTED ? output.settings.csvDelimiterOrComma() : (byte) '\t';
        nullText =
                (style == Style.QUOTED ? output.settings.csvNull() : output.settings.tsvNull())
                        .getBytes(UTF_8);
        guarded = new boolean[output.fields.size()];
        for (int column = 0; column < guarded.length; column++) {
            DataType type = output.fields.get(column).type();
            guarded[column] =
                    style == Style.QUOTED
                            ? !type.isNumber()
                            : type.lane() == Lane.BYTES || type.isEnum();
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
            if (vector.isNull(row)) {
                text.append(nullText);
            } else if (guarded[column]) {
                writeGuarded(output.cell(output.values.get(column), vector, row));
            } else {
                output.values.get(column).write(vector, row, text);
            }
            endCell(column);
        }
    }

    private void endCell(int column) {
        text.append(column == guarded.length - 1 ? (byte) '\n' : delimiter);
    }

    private void writeGuarded(TextBuffer cell) {
        byte[] bytes = cell.bytes();
        switch (style) {
            case ESCAPED -> Escapes.escape(bytes, 0, cell.size(), text);
            case RAW -> text.append(bytes, 0, cell.size());
            case QUOTED -> {
                text.append('"');
                if (output.settings.escapeFormulas()
                        && cell.size() > 0
                        && "=+-@\t\r".indexOf(bytes[0]) >= 0) {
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
}
