package io.coppice.formats.output;

import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Vector;

/// A Markdown table. Text is escaped, so that it can become neither a cell of its own nor markup.
final class MarkdownWriter extends RowWriter {
    MarkdownWriter(Output output) {
        super(output);
        output.fields.forEach(field -> writeCell(new TextBuffer().append(field.name())));
        text.append("|\n");
        output.fields.forEach(field ->
                text.append(
                        field.type().isAnyNumber()
                                        || field.type().isDate()
                                        || field.type().isDateTime()
                                ? "|-:"
                                : "|:-"));
        text.append("|\n");
    }

    @Override
    void writeRow(Batch batch, int row) {
        for (int column = 0; column < output.values.size(); column++) {
            Vector vector = batch.column(column);
            if (vector.isNull(row)) {
                text.append("| " + Terminal.NULL + " ");
            } else {
                writeCell(output.cell(output.values.get(column), vector, row));
            }
        }
        text.append("|\n");
    }

    private void writeCell(TextBuffer cell) {
        text.append("| ");
        for (int i = 0; i < cell.size(); i++) {
            byte next = cell.bytes()[i];
            if (next == '\n') {
                text.append("<br>");
            } else if (next >= 0 && next < ' ') {
                NumberPrinter.signed(text.append("&#"), next);
                text.append(';');
            } else {
                text.append("\\|`*_[]<>&~".indexOf(next) >= 0 ? "\\" : "").append(next);
            }
        }
        text.append(' ');
    }
}
