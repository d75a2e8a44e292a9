package io.coppice.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.text.Escapes;
import io.coppice.core.text.TextBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Splits a chunk of CSV, TSV, TSKV or plain lines into records, and each into cells. Quotes and
/// escapes are undone in place.
///
/// CSV is RFC 4180's, and blanks around a cell are dropped. Only the double quote quotes.
public final class Cells {
    public static final int MAX_COLUMNS = 100_000;
    private static final String BACKSLASH_ADVICE =
            ". If a backslash escapes quotes in this file, set input_format_csv_backslash_escapes = 1";

    /// A cell with text, or with a quoted empty string.
    public static final byte TEXT = 0;

    public static final byte EMPTY = 1;
    public static final byte NULL = 2;

    public final byte[] bytes;
    public int[] starts = new int[16];
    public int[] ends = new int[16];
    public byte[] kinds = new byte[16];
    public int count;

    /// The line on which the current record starts.
    public long line;

    /// Whether the current record starts with a `#` that is not in quotes.
    public boolean startsWithHash;

    private final TextDialect dialect;
    private final boolean csv;
    private final byte delimiter;
    private final byte newline;
    private final byte[] nullText;
    private final int end;
    private final TextBuffer unescaped = new TextBuffer();
    private final boolean keyed;
    private final boolean wholeLines;
    private final boolean takesPlainCells;
    private final @Nullable LinePattern pattern;
    private final RecordKeys keys = new RecordKeys();
    private IntPredicate holdsLiteral = _ -> false;
    private int position;
    private long nextLine;

    public Cells(TextDialect dialect, Chunk chunk) {
        this.dialect = dialect;
        csv = dialect.syntax() == Syntax.CSV;
        delimiter = dialect.delimiter();
        keyed = dialect.syntax() == Syntax.TSKV;
        pattern = dialect.syntax() == Syntax.REGEXP ? new LinePattern(dialect.settings()) : null;
        wholeLines = pattern != null || dialect.syntax() == Syntax.LINE;
        newline = dialect.newline();
        nullText =
                (csv ? dialect.settings().csvNull() : dialect.settings().tsvNull()).getBytes(UTF_8);
        takesPlainCells =
                dialect.syntax() == Syntax.TSV || (csv && !dialect.settings().backslashEscapes());
        bytes = chunk.bytes;
        position = chunk.start;
        end = chunk.end;
        nextLine = chunk.firstLine;
    }

    /// Makes `chunk` start after the current record.
    public void consume(Chunk chunk) {
        chunk.start += Math.min(chunk.size(), chunk.size() - (end - position));
        chunk.firstLine = nextLine;
    }

    /// Says which cells of TSV hold arrays, tuples or maps. Their strings have escapes of their
    /// own, which are left for the reader of the value to undo.
    public void keepEscapesIn(IntPredicate cells) {
        holdsLiteral = cells;
    }

    /// Where the next record starts.
    public int position() {
        return Math.min(position, end);
    }

    /// The line on which the next record starts.
    public long followingLine() {
        return nextLine;
    }

    /// Whether the text ends in the current record, with no line break.
    public boolean isUnterminated() {
        return position > end;
    }

    /// Whether a cell is neither empty nor NULL.
    public boolean isFilled(int cell) {
        return cell < count && kinds[cell] == TEXT && starts[cell] < ends[cell];
    }

    /// Whether the record has nothing but delimiters from this cell on.
    public boolean isEmptyFrom(int first) {
        for (int cell = first; cell < count; cell++) {
            if (kinds[cell] != EMPTY) {
                return false;
            }
        }
        return true;
    }

    public boolean isBlankLine() {
        return count == 1
                && (!keyed || key(0).isEmpty())
                && (starts[0] == ends[0] ? !csv || kinds[0] != TEXT : !csv && holdsOnlySpaces());
    }

    private boolean holdsOnlySpaces() {
        int at = starts[0];
        while (at < ends[0] && bytes[at] == ' ') {
            at++;
        }
        return at == ends[0];
    }

    /// Moves to the next record that is not a blank line.
    public boolean nextFilled() {
        boolean found = next();
        while (found && isBlankLine()) {
            found = next();
        }
        return found;
    }

    public boolean next() {
        if (wholeLines) {
            return nextLine();
        }
        if (position >= end) {
            return false;
        }
        line = nextLine++;
        startsWithHash = bytes[position] == '#';
        count = 0;
        if (takesPlainCells && plainCells()) {
            return true;
        }
        do {
            if (count == starts.length) {
                grow();
            }
            position = csv ? csvCell(position) : tsvCell(keyed ? readKey(position) : position);
            count++;
        } while (position++ < end && bytes[position - 1] == delimiter);
        return true;
    }

    /// Reads cells for as long as they need no unescaping or trimming, in one tight loop. Tells
    /// whether that was the whole record; otherwise the next cell is left to the others.
    private boolean plainCells() {
        byte[] text = bytes;
        int[] firsts = starts;
        int[] lasts = ends;
        byte[] sorts = kinds;
        int separator = delimiter;
        int lineEnd = newline;
        int special = csv ? '"' : '\\';
        int nullStart = nullText.length == 0 ? 0 : nullText[0];
        int limit = end - 2;
        int at = position;
        int cell = 0;
        boolean ended = false;
        for (; !ended && cell < firsts.length && at < limit; cell++) {
            int quoted = csv && text[at] == '"' ? 1 : 0;
            int first = at + quoted;
            int last =
                    ByteSearch.find(
                            text,
                            first,
                            limit,
                            quoted == 1 ? special : separator,
                            lineEnd,
                            special);
            int stop = last + quoted;
            if (last >= limit || (quoted == 1 && text[last] != '"')) {
                break;
            }
            if (quoted == 1 && text[stop] == '\r' && text[stop + 1] == '\n' && lineEnd == '\n') {
                stop++;
            }
            if (text[stop] != separator && text[stop] != lineEnd) {
                break;
            }
            if (quoted == 0 && text[stop] == '\n' && last > first && text[last - 1] == '\r') {
                last--;
            }
            if (quoted == 0
                    && last > first
                    && csv
                    && ((text[first] & 0xFF) <= ' ' || (text[last - 1] & 0xFF) <= ' ')) {
                break;
            }
            firsts[cell] = first;
            lasts[cell] = last;
            sorts[cell] =
                    quoted == 0 && (last == first || text[first] == nullStart)
                            ? kindOfBare(first, last)
                            : TEXT;
            ended = text[stop] == lineEnd;
            at = stop + 1;
        }
        count = cell;
        position = at;
        return ended;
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
                        TextDialect.shown(bytes, start, stop)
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
                    "expected name=value, but found " + TextDialect.shown(bytes, start, at));
        }
        keys.set(count, unescaped.bytes(), hasValue ? unescaped.size() : 0);
        return hasValue ? at + 1 : at;
    }

    /// A TSKV cell's key. It is empty for an empty cell, and for the word `tskv` that may open a
    /// line.
    public String key(int cell) {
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
            return dialect.settings().backslashEscapes()
                    ? escapedCell(start + 1)
                    : quotedCell(start + 1);
        }
        return bareCell(start, start);
    }

    /// @param searchFrom where to start looking for its end
    private int bareCell(int start, int searchFrom) {
        int stop = ByteSearch.find(bytes, searchFrom, end, delimiter, newline, newline);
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
                throw neverClosed(start);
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
        return afterQuote(start, written, read);
    }

    /// A quoted cell in which a backslash takes the meaning from the next character.
    private int escapedCell(int start) {
        int close = RecordEnds.closingQuote(bytes, start - 1, end);
        while (close + 1 < end && bytes[close + 1] == '"') {
            bytes[close] = '\\';
            close = RecordEnds.closingQuote(bytes, close + 1, end);
        }
        if (close >= end) {
            throw neverClosed(start);
        }
        nextLine += ByteSearch.count(bytes, start, close, newline);
        return afterQuote(start, unescape(start, close), close + 1);
    }

    /// Ends a quoted cell, whose value lies from `start` to `written`.
    private int afterQuote(int start, int written, int closed) {
        int read = closed;
        while (read < end && isPadding(bytes[read])) {
            read++;
        }
        if (read == end || bytes[read] == delimiter || bytes[read] == newline) {
            cell(start, written, TEXT);
            return read;
        }
        int stop = ByteSearch.find(bytes, read, end, delimiter, newline, newline);
        boolean backslash = ByteSearch.find(bytes, start, written, '\\') < written;
        // Quotes around the first words of a cell, as in `"Jumbo" hose`, belong to its text.
        if (written + 1 == closed
                && !backslash
                && ",;|".indexOf(bytes[read]) < 0
                && ByteSearch.find(bytes, start, written, delimiter, newline, newline) == written
                && ByteSearch.find(bytes, closed, stop, '"', '\t', '\t') == stop) {
            return bareCell(start - 1, closed);
        }
        throw dialect.error(
                "line " + line + ", value " + (count + 1),
                TextDialect.shown(bytes, read, ByteSearch.find(bytes, read, end, newline))
                        + " follows the closing quote of "
                        + TextDialect.shown(bytes, start, written)
                        + (backslash
                                ? BACKSLASH_ADVICE
                                : ". Double a quote inside a value, or set format_csv_delimiter"));
    }

    private CoppiceException neverClosed(int start) {
        return dialect.error(
                "line " + line + ", value " + (count + 1),
                "the quote before "
                        + TextDialect.shown(bytes, start, end)
                        + " is never closed"
                        + (new String(bytes, start, Math.min(end - start, 1000), UTF_8)
                                        .contains("\\\"")
                                ? BACKSLASH_ADVICE
                                : ""));
    }

    /// Undoes escapes in place, and returns the new end.
    private int unescape(int from, int to) {
        unescaped.clear();
        Escapes.unescape(bytes, from, to, unescaped);
        System.arraycopy(unescaped.bytes(), 0, bytes, from, unescaped.size());
        return from + unescaped.size();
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
        if (escaped && kinds[count] == TEXT && !isLiteral(start, stop)) {
            ends[count] = unescape(start, ends[count]);
        }
        return stop;
    }

    /// A literal whose own quotes are escaped was escaped once more as a whole.
    private boolean isLiteral(int start, int stop) {
        return holdsLiteral.test(count)
                && bytes[ByteSearch.find(bytes, start, stop, '\'', '"', '\\')] != '\\';
    }

    private void bare(int from, int to) {
        cell(from, to, kindOfBare(from, to));
    }

    private byte kindOfBare(int from, int to) {
        boolean isNull =
                to - from == nullText.length
                        && (from == to
                                || (bytes[from] == nullText[0]
                                        && Arrays.equals(
                                                bytes, from, to, nullText, 0, nullText.length)));
        return isNull ? NULL : from == to ? EMPTY : TEXT;
    }

    private void cell(int from, int to, byte kind) {
        starts[count] = from;
        ends[count] = to;
        kinds[count] = kind;
    }

    public String text(int cell) {
        return new String(bytes, starts[cell], ends[cell] - starts[cell], UTF_8);
    }

    public List<String> texts() {
        return IntStream.range(0, count).mapToObj(this::text).toList();
    }

    /// The record in quotes, for a message.
    public String shown() {
        return TextDialect.shown(String.join(String.valueOf((char) delimiter), texts()));
    }
}
