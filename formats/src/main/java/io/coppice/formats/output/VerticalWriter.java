package io.coppice.formats.output;

import io.coppice.core.vector.Batch;
import java.util.List;

/// Each row as a list of names and values.
final class VerticalWriter extends RowWriter {
    private final List<String> labels;
    private boolean appended;

    VerticalWriter(Output output) {
        super(output);
        List<String> names =
                output.fields.stream().map(field -> Terminal.inert(field.name())).toList();
        int widest = names.stream().mapToInt(Terminal::width).max().orElse(0);
        labels =
                names.stream()
                        .map(name -> name + ": " + " ".repeat(widest - Terminal.width(name)))
                        .toList();
    }

    @Override
    void writeRow(Batch batch, int row) {
        if (rows < output.settings.shownRows()) {
            writeTitled(rows == 0 ? "" : "\n", "Row " + (rows + 1) + ":", batch, row);
        } else if (rows == output.settings.shownRows()) {
            text.append("\nShowed first " + rows + ".\n");
        }
    }

    @Override
    public void append(Appendix appendix, Batch batch) {
        writeTitled(
                appended ? "\n" : "\n\n",
                appendix == Appendix.TOTALS ? "Totals:" : "Min:",
                batch,
                0);
        appended = true;
        if (appendix == Appendix.EXTREMES) {
            writeTitled("\n", "Max:", batch, 1);
        }
    }

    private void writeTitled(String gap, String title, Batch batch, int row) {
        text.append(gap + title + "\n" + "─".repeat(title.length()) + "\n");
        for (int column = 0; column < labels.size(); column++) {
            text.append(labels.get(column))
                    .append(Terminal.cell(output, batch, column, row))
                    .append('\n');
        }
    }
}
