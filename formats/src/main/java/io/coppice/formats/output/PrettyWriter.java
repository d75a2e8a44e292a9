package io.coppice.formats.output;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Tables for people. A long result is cut into several, so that memory stays bounded and no row is
/// left out.
final class PrettyWriter extends RowWriter {
    enum Style {
        FULL,
        COMPACT,
        SPACE
    }

    private static final int ROWS_A_TABLE = 10_000;
    private static final int CHARACTERS_A_TABLE = 4 << 20;

    // A wider value sticks out, rather than padding every other row to its width.
    private static final int WIDEST_PADDING = 250;

    private final Style style;
    private final List<String> names;
    private final List<List<String>> pending = new ArrayList<>();
    private long pendingCharacters;
    private long shownRows;
    private boolean appending;
    private int[] widths = {};

    PrettyWriter(Output output, Style style) {
        super(output);
        this.style = style;
        this.names = output.fields.stream().map(field -> Terminal.inert(field.name())).toList();
    }

    @Override
    void writeRow(Batch batch, int row) {
        if (rows >= output.settings.shownRows() && !appending) {
            return;
        }
        pending.add(
                IntStream.range(0, names.size())
                        .mapToObj(column -> Terminal.cell(output, batch, column, row))
                        .toList());
        pendingCharacters += pending.getLast().stream().mapToLong(String::length).sum();
        if (pending.size() == ROWS_A_TABLE || pendingCharacters > CHARACTERS_A_TABLE) {
            writeTable();
        }
    }

    @Override
    void writeEnd(Duration elapsed, long rowsRead, long bytesRead) {
        if (!pending.isEmpty()) {
            writeTable();
        }
        if (rows > output.settings.shownRows() && !appending) {
            text.append("Showed first " + output.settings.shownRows() + ".\n");
        }
    }

    @Override
    public void append(Appendix appendix, Batch batch) {
        writeEnd(Duration.ZERO, 0, 0);
        text.append(appendix == Appendix.TOTALS ? "\nTotals:\n" : "\nExtremes:\n");
        shownRows = 0;
        appending = true;
        write(batch);
    }

    private void writeTable() {
        widths =
                IntStream.range(0, names.size())
                        .map(column ->
                                Stream.concat(Stream.of(names), pending.stream())
                                        .mapToInt(cells ->
                                                Math.min(
                                                        WIDEST_PADDING,
                                                        Terminal.width(cells.get(column))))
                                        .max()
                                        .orElse(0))
                        .toArray();
        String margin = " ".repeat(Long.toString(shownRows + pending.size()).length() + 2);
        switch (style) {
            case FULL -> {
                rule(margin, "┏━┳┓");
                line(margin, names, "┃ ┃┃");
                rule(margin, "┡━╇┩");
            }
            case COMPACT -> line(margin, names, "┌─┬┐");
            case SPACE -> {
                line(margin, names, "    ");
                text.append('\n');
            }
        }
        for (int row = 0; row < pending.size(); row++) {
            if (row > 0 && style == Style.FULL) {
                rule(margin, "├─┼┤");
            }
            String number = ++shownRows + ". ";
            line(
                    margin.substring(number.length()) + number,
                    pending.get(row),
                    style == Style.SPACE ? "    " : "│ ││");
            output.drainIfFull();
        }
        if (style != Style.SPACE) {
            rule(margin, "└─┴┘");
        }
        pending.clear();
        pendingCharacters = 0;
    }

    private void rule(String margin, String drawing) {
        line(margin, Collections.nCopies(names.size(), ""), drawing);
    }

    /// @param drawing four characters: the left edge, the filling, the divider and the right edge
    private void line(String margin, List<String> cells, String drawing) {
        String fill = drawing.substring(1, 2);
        boolean edged = style != Style.SPACE;
        StringJoiner line =
                new StringJoiner(
                        drawing.substring(2, 3),
                        margin + (edged ? drawing.substring(0, 1) : ""),
                        edged ? drawing.substring(3) + "\n" : "\n");
        for (int column = 0; column < cells.size(); column++) {
            DataType type = output.fields.get(column).type();
            String padding =
                    fill.repeat(Math.max(0, widths[column] - Terminal.width(cells.get(column))));
            boolean right =
                    (type.isAnyNumber() && type.kind() != Kind.BOOL)
                            || type.isDate()
                            || type.isDateTime();
            line.add(
                    fill
                            + (right ? padding + cells.get(column) : cells.get(column) + padding)
                            + fill);
        }
        text.append(line.toString());
    }
}
