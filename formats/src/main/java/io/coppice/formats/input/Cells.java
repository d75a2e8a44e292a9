package io.coppice.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.Escapes;
import io.coppice.core.text.TextBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Splits a chunk of CSV, TSV, TSKV or plain lines into records, and each into cells. Quotes and
/// escapes are undone in place.
///
/// CSV is RFC 4180's, and blanks around a cell are dropped. Only the double quote quotes.
final class Cells {
    static final int MAX_COLUMNS = 100_000;

    /// A cell with text, or with a quoted empty string.
    static final byte TEXT = 0;

    static final byte EMPTY = 1;
    static final byte NULL = 2;

    final byte[] bytes;
    int[] starts = new int[16];
    int[] ends = new int[16];
    byte[] kinds = new byte[16];
    int count;

    /// The line on which the current record starts.
    long line;

    private final Dialect dialect;
    private final boolean csv;
    private final byte delimiter;
    private final byte newline;
    private final byte[] nullText;
    private final int end;
    private final TextBuffer unescaped = new TextBuffer();
    private final boolean keyed;
    private final boolean wholeLines;
    private final @Nullable LinePattern pattern;
    private final Keys keys = new Keys();
    private int position;
    private long nextLine;

    Cells(Dialect dialect, Chunk chunk) {
        this.dialect = dialect;
        csv = dialect.syntax() == InputFormat.Syntax.CSV;
        delimiter = dialect.delimiter();
        keyed = dialect.syntax() == InputFormat.Syntax.TSKV;
        pattern =
                dialect.syntax() == InputFormat.Syntax.REGEXP
                        ? new LinePattern(dialect.settings())
                        : null;
        wholeLines = pattern != null || dialect.syntax() == InputFormat.Syntax.LINE;
        newline = dialect.newline();
        nullText =
                (csv ? dialect.settings().csvNull() : dialect.settings().tsvNull()).getBytes(UTF_8);
        bytes = chunk.bytes;
        position = chunk.start;
        end = chunk.end;
        nextLine = chunk.firstLine;
    }

    /// Makes `chunk` start after the current record.
    void consume(Chunk chunk) {
        chunk.start += Math.min(chunk.size(), chunk.size() - (end - position));
        chunk.firstLine = nextLine;
    }

    /// Lets a guess see a cell, unless that is empty or NULL.
    void show(int cell, ColumnGuess guess) {
        if (kinds[cell] == TEXT && starts[cell] < ends[cell]) {
            guess.see(bytes, starts[cell], ends[cell]);
        }
    }

    private boolean hasOnlyEmptyCells() {
        for (int cell = 0; cell < count; cell++) {
            if (starts[cell] < ends[cell]) {
                return false;
            }
        }
        return true;
    }

    boolean isBlankLine() {
        if (count > 1) {
            return dialect.settings().skipEmptyRows()
                    && !keyed
                    && !wholeLines
                    && hasOnlyEmptyCells();
        }
        return (!keyed || key(0).isEmpty())
                && (kinds[0] == EMPTY
                        || (!csv
                                && IntStream.range(starts[0], ends[0])
                                        .allMatch(at -> bytes[at] == ' ')));
    }

    /// Moves to the next record that is not a blank line.
    boolean nextFilled() {
        boolean found = next();
        while (found && isBlankLine()) {
            found = next();
        }
        return found;
    }

    boolean next() {
        if (wholeLines) {
            return nextLine();
        }
        if (position >= end) {
            return false;
        }
        line = nextLine++;
        count = 0;
        do {
            if (count == starts.length) {
                grow();
            }
            position = csv ? csvCell(position) : tsvCell(keyed ? readKey(position) : position);
            count++;
        } while (position++ < end && bytes[position - 1] == delimiter);
        return true;
    }

    /// Makes the next line one cell, or one for each group of the pattern.
    private boolean nextLine() {
        while (position < end) {
            int start = position;
            int stop = ByteSearch.find(bytes, start, end, newline);
            position = stop + 1;
            line = nextLine++;
            count = 0;
            stop -= stop > start && bytes[stop - 1] == '\r' ? 1 : 0;
            if (pattern == null) {
                cell(start, stop, TEXT);
                count = 1;
                return true;
            }
            if (pattern.matches(bytes, start, stop)) {
                for (; count < pattern.groups(); count++) {
                    if (count == starts.length) {
                        grow();
                    }
                    if (pattern.start(count) < 0) {
                        cell(start, start, NULL);
                    } else {
                        bare(start + pattern.start(count), start + pattern.end(count));
                    }
                }
                return true;
            }
            if (stop > start && !dialect.settings().skipUnmatched()) {
                throw dialect.error(
                        "line " + line,
                        Dialect.shown(bytes, start, stop)
                                + " does not match format_regexp. To leave such lines out, set format_regexp_skip_unmatched = 1");
            }
        }
        return false;
    }

    /// Notes the key of a TSKV cell, and returns where its value starts.
    private int readKey(int start) {
        unescaped.clear();
        int at = start;
        while (at < end
                && bytes[at] != '='
                && bytes[at] != '\t'
                && bytes[at] != newline
                && bytes[at] != '\r') {
            if (bytes[at++] == '\\') {
                at = Escapes.unescapeOne(bytes, at, end, unescaped);
            } else {
                unescaped.append(bytes[at - 1]);
            }
        }
        boolean hasValue = at < end && bytes[at] == '=';
        if (!hasValue && at > start && !unescaped.toString().equals("tskv")) {
            throw dialect.error(
                    "line " + line,
                    "expected name=value, but found " + Dialect.shown(bytes, start, at));
        }
        keys.set(count, unescaped.bytes(), hasValue ? unescaped.size() : 0);
        return hasValue ? at + 1 : at;
    }

    /// A TSKV cell's key. It is empty for an empty cell, and for the word `tskv` that may open a
    /// line.
    String key(int cell) {
        return keys.get(cell);
    }

    private void grow() {
        if (count > MAX_COLUMNS) {
            throw dialect.error(
                    "line " + line,
                    "the row has more than the limit of " + MAX_COLUMNS + " values");
        }
        starts = Arrays.copyOf(starts, count * 2);
        ends = Arrays.copyOf(ends, count * 2);
        kinds = Arrays.copyOf(kinds, count * 2);
    }

    private boolean isPadding(byte value) {
        return value <= ' '
                && (value == ' ' || value == '\t' || value == '\r')
                && value != delimiter
                && value != newline;
    }

    /// Reads one cell, and returns where its delimiter or line break is.
    private int csvCell(int from) {
        int start = from;
        while (start < end && bytes[start] != '\r' && isPadding(bytes[start])) {
            start++;
        }
        if (start < end && bytes[start] == '"') {
            return quotedCell(start + 1);
        }
        int stop = ByteSearch.find(bytes, start, end, delimiter, newline, newline);
        int last = stop;
        while (last > start && isPadding(bytes[last - 1])) {
            last--;
        }
        bare(start, last);
        return stop;
    }

    private int quotedCell(int start) {
        int read = start;
        int written = start;
        while (true) {
            int stop = ByteSearch.find(bytes, read, end, '"', newline, newline);
            if (stop == end) {
                throw dialect.error(
                        "line " + line + ", value " + (count + 1),
                        "the quote before "
                                + Dialect.shown(bytes, start, end)
                                + " is never closed");
            }
            boolean closes = bytes[stop] == '"' && (stop + 1 == end || bytes[stop + 1] != '"');
            int length = stop - read + (closes ? 0 : 1);
            nextLine += bytes[stop] == '"' ? 0 : 1;
            int following = stop + (closes || bytes[stop] != '"' ? 1 : 2);
            if (written != read) {
                System.arraycopy(bytes, read, bytes, written, length);
            }
            written += length;
            read = following;
            if (closes) {
                break;
            }
        }
        while (read < end && isPadding(bytes[read])) {
            read++;
        }
        if (read < end && bytes[read] != delimiter && bytes[read] != newline) {
            throw dialect.error(
                    "line " + line + ", value " + (count + 1),
                    Dialect.shown(bytes, read, ByteSearch.find(bytes, read, end, newline))
                            + " follows the closing quote of "
                            + Dialect.shown(bytes, start, written)
                            + ". Double a quote inside a value, or set format_csv_delimiter");
        }
        cell(start, written, TEXT);
        return read;
    }

    private int tsvCell(int start) {
        int stop = ByteSearch.find(bytes, start, end, '\t', newline, '\\');
        boolean escaped = false;
        while (stop < end && bytes[stop] == '\\') {
            escaped = true;
            nextLine += stop + 1 < end && bytes[stop + 1] == newline ? 1 : 0;
            stop = Math.min(end, ByteSearch.find(bytes, stop + 2, end, '\t', newline, '\\'));
        }
        bare(
                start,
                stop > start && bytes[stop - 1] == '\r' && (stop == end || bytes[stop] == '\n')
                        ? stop - 1
                        : stop);
        if (escaped && kinds[count] == TEXT) {
            unescaped.clear();
            Escapes.unescape(bytes, start, ends[count], unescaped);
            System.arraycopy(unescaped.bytes(), 0, bytes, start, unescaped.size());
            ends[count] = start + unescaped.size();
        }
        return stop;
    }

    private void bare(int from, int to) {
        boolean isNull =
                to - from == nullText.length
                        && (from == to
                                || (bytes[from] == nullText[0]
                                        && Arrays.equals(
                                                bytes, from, to, nullText, 0, nullText.length)));
        cell(from, to, isNull ? NULL : from == to ? EMPTY : TEXT);
    }

    private void cell(int from, int to, byte kind) {
        starts[count] = from;
        ends[count] = to;
        kinds[count] = kind;
    }

    List<String> texts() {
        return IntStream.range(0, count)
                .mapToObj(i -> new String(bytes, starts[i], ends[i] - starts[i], UTF_8))
                .toList();
    }

    /// Refuses a record that does not have `width` cells. One more, if it is empty, is a trailing
    /// delimiter.
    void checkWidth(int width) {
        if (count != width && !(count == width + 1 && kinds[width] == EMPTY)) {
            String advice =
                    line <= 3
                            ? ". If lines above the header are no data, set input_format_"
                                    + (csv ? "csv" : "tsv")
                                    + "_skip_first_lines"
                            : "";
            String row = String.join(String.valueOf((char) delimiter), texts());
            throw dialect.error(
                    "line " + line,
                    "expected "
                            + width
                            + " values, but found "
                            + count
                            + " in "
                            + Dialect.shown(row.getBytes(UTF_8), 0, row.getBytes(UTF_8).length)
                            + advice);
        }
    }
}
