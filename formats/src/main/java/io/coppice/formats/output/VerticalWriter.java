package io.coppice.formats.output;

import io.coppice.core.vector.Batch;
import java.util.List;

/// Each row as a list of names and values.
final class VerticalWriter extends RowWriter {
    private final List<String> labels;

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
        String title = "Row " + (rows + 1) + ":";
        text.append((rows == 0 ? "" : "\n") + title + "\n" + "─".repeat(title.length()) + "\n");
        for (int column = 0; column < labels.size(); column++) {
            text.append(labels.get(column))
                    .append(Terminal.cell(output, batch, column, row))
                    .append('\n');
        }
    }
}
