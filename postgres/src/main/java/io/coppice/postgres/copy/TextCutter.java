package io.coppice.postgres.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.Field;
import java.util.Arrays;
import java.util.List;

/// Cuts COPY's text format and its CSV. The engine's own readers forgive and guess, and do not tell
/// a quoted empty string from NULL as COPY must.
final class TextCutter implements FieldCutter {
    private static final byte[] END_MARK = {'\\', '.'};

    private final CopyData data;
    private final CopyOptions options;
    private final List<Field> columns;
    private final byte[] nullText;
    private final int mostRowBytes;
    private final TextBuffer field = new TextBuffer();
    private boolean quoted;
    private int rowBytes;
    private long row;

    TextCutter(CopyData data, CopyOptions options, List<Field> columns, int mostRowBytes) {
        this.data = data;
        this.options = options;
        this.columns = columns;
        this.mostRowBytes = mostRowBytes;
        this.nullText = options.nullText().getBytes(UTF_8);
        this.row = options.header() ? -1 : 0;
    }

    @Override
    public boolean cutRow(Fields out) {
        if (data.peek() == CopyData.END) {
            return false;
        }
        row++;
        rowBytes = 0;
        int count = 0;
        for (boolean more = true; more; count++) {
            more = readField();
            if (count == 0 && !more && isBare(END_MARK)) {
                // Rows after the mark would be lost without a word.
                if (data.peek() != CopyData.END) {
                    throw malformed("data follows the end mark \\. (in CSV, quote such a value)");
                }
                return false;
            }
            if (row > 0) {
                appendField(count, out);
            } else {
                checkName(count);
            }
        }
        if (row > 0 && count < columns.size()) {
            throw malformed("there is no value for the column " + columns.get(count).name());
        }
        return row > 0 || cutRow(out);
    }

    /// Reads a field, with CSV's quotes undone but the text format's escapes left in.
    ///
    /// @return whether another follows in the row
    private boolean readField() {
        field.clear();
        quoted = false;
        while (true) {
            int next = take();
            if (next == options.delimiter()) {
                return true;
            }
            if (next == '\n' || next == CopyData.END) {
                return false;
            }
            if (next == '\r') {
                if (take() != '\n') {
                    throw malformed(
                            "a carriage return must be quoted, or in the text format be written \\r");
                }
                return false;
            }
            if (options.csv() && next == options.quote()) {
                readQuoted();
                continue;
            }
            field.append((byte) next);
            if (!options.csv() && next == '\\' && data.peek() != CopyData.END) {
                field.append((byte) take());
            }
        }
    }

    private void readQuoted() {
        quoted = true;
        while (true) {
            int next = take();
            if (next == CopyData.END) {
                throw malformed("a quote is never closed");
            }
            if (next == options.escape()
                    && (data.peek() == options.quote() || data.peek() == options.escape())) {
                next = take();
            } else if (next == options.quote()) {
                return;
            }
            field.append((byte) next);
        }
    }

    private int take() {
        if (++rowBytes > mostRowBytes) {
            throw malformed("a row may have at most " + mostRowBytes + " bytes");
        }
        return data.take();
    }

    private boolean isBare(byte[] text) {
        return !quoted && Arrays.equals(field.bytes(), 0, field.size(), text, 0, text.length);
    }

    /// As in PostgreSQL, values go by their place and a header may say anything. But one that names
    /// another of the columns shows that they would go astray.
    private void checkName(int column) {
        String name = field.toString().strip();
        if (column < columns.size()
                && !columns.get(column).name().equalsIgnoreCase(name)
                && columns.stream().anyMatch(other -> other.name().equalsIgnoreCase(name))) {
            throw malformed(
                    "value "
                            + (column + 1)
                            + " is named "
                            + name
                            + ", but would go into the column "
                            + columns.get(column).name()
                            + ". List the columns in the header's order, as in COPY t (a, b) FROM STDIN");
        }
    }

    private void appendField(int column, Fields out) {
        if (column == columns.size()) {
            throw malformed("there are more than " + columns.size() + " values");
        }
        boolean isNull = isBare(nullText);
        if (!isNull && !options.csv()) {
            unescape();
        }
        out.bytes().append(field.bytes(), 0, isNull ? 0 : field.size());
        out.end(isNull);
    }

    private void unescape() {
        byte[] text = field.bytes();
        int end = field.size();
        int kept = 0;
        int at = 0;
        while (at < end) {
            int next = text[at++];
            if (next == '\\' && at < end) {
                int radix =
                        text[at] == 'x' && at + 1 < end && Character.digit(text[at + 1], 16) >= 0
                                ? 16
                                : Character.digit(text[at], 8) >= 0 ? 8 : 0;
                if (radix == 0) {
                    int control = "btnvfr".indexOf(text[at]);
                    next = control < 0 ? text[at] : '\b' + control;
                    at++;
                } else {
                    int stop = Math.min(end, at + 3);
                    next = 0;
                    for (at += radix == 16 ? 1 : 0;
                            at < stop && Character.digit(text[at], radix) >= 0;
                            at++) {
                        next = next * radix + Character.digit(text[at], radix);
                    }
                }
            }
            text[kept++] = (byte) next;
        }
        field.resize(kept);
    }

    private CoppiceException malformed(String problem) {
        return new CoppiceException(
                ErrorCode.INCORRECT_DATA,
                "The data, " + (row == 0 ? "header" : "row " + row) + ": " + problem);
    }
}
