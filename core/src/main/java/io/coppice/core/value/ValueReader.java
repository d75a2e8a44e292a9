package io.coppice.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.aggregate.StateColumns;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.text.CompactTimes;
import io.coppice.core.text.Escapes;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.ProvidedType;
import io.coppice.core.type.StateType;
import io.coppice.core.type.ValueParser;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/// Reads text as values of one type, for one thread. Text that is invalid, or out of the type's
/// range, is refused and appends nothing.
public final class ValueReader {
    private final DataType type;
    private final Kind kind;
    private final ValueParser parser;
    private final List<ValueReader> children;
    private final TextBuffer unquoted = new TextBuffer();
    private final TextBuffer spelled = new TextBuffer(32);

    private ValueReader(DataType type, ZoneId sessionZone, boolean rounds) {
        this.type = type;
        this.kind = type.kind();
        this.children =
                type.elements().stream()
                        .map(element -> new ValueReader(element, sessionZone, rounds))
                        .toList();
        this.parser =
                switch (type.base()) {
                    case StateType _ -> stateParser(type);
                    case DocumentType document -> new DocumentParser(document, sessionZone);
                    case DynamicType dynamic -> new DynamicParser(dynamic, sessionZone);
                    default -> type.base().parser(sessionZone, rounds);
                };
    }

    /// Only its aggregate function can tell a state from other bytes.
    private static ValueParser stateParser(DataType type) {
        Predicate<byte[]> isState = StateColumns.checker(type);
        return (text, from, to, out) ->
                isState.test(Arrays.copyOfRange(text, from, to))
                        && ValueParser.VERBATIM.parse(text, from, to, out);
    }

    /// Digits that a decimal has no room for are rounded, with a half away from zero.
    public static ValueReader of(DataType type, ZoneId sessionZone) {
        return new ValueReader(type, sessionZone, true);
    }

    /// For ClickHouse's conversions, which cut such digits off.
    public static ValueReader cutting(DataType type, ZoneId sessionZone) {
        return new ValueReader(type, sessionZone, false);
    }

    /// The error for text that [#read] refused: `Cannot read 'n/a' as Int16`.
    public CoppiceException refusal(byte[] text, int from, int to) {
        String shown =
                new String(text, from, Math.min(to - from, 200), UTF_8)
                        + (to - from > 200 ? "..." : "");
        return new CoppiceException(
                type.base().refusalCode(),
                "Cannot read '"
                        + shown
                        + "' as "
                        + (type.base() instanceof ProvidedType provided
                                ? provided.spelling()
                                : type.bare())
                        + ": "
                        + (parser instanceof DocumentParser document && document.cause() != null
                                ? document.cause()
                                : type.base().refusalCause(to - from)));
    }

    /// Appends the whole range as one value, and answers whether it was one. A string is taken as
    /// it is. How NULL is spelled is the caller's business, except inside arrays and tuples.
    public boolean read(byte[] text, int from, int to, VectorBuilder out) {
        return type.isComposite()
                ? readWholeGroup(text, from, to, out)
                : parser.parse(text, from, to, out)
                        || (kind == Kind.DATE_TIME64 && readTicks(text, from, to, out));
    }

    /// A whole number that is too large for seconds counts the type's own milli-, micro- or
    /// nanoseconds, if that gives a time from 1980 to 2286. Any other is more likely in the wrong
    /// unit.
    private boolean readTicks(byte[] text, int from, int to, VectorBuilder out) {
        int point = to - type.scale();
        if (point == to
                || type.scale() % 3 != 0
                || !(point - from == 10 || (point - from == 9 && text[from] >= '3'))) {
            return false;
        }
        spelled.clear();
        for (int at = from; at < to; at++) {
            if (text[at] < '0' || text[at] > '9') {
                return false;
            }
            if (at == point) {
                spelled.append('.');
            }
            spelled.append(text[at]);
        }
        return parser.parse(spelled.bytes(), 0, spelled.size(), out);
    }

    /// Like [#read], for a value that is known to be text rather than a number. There `20240131` is
    /// a day, not a count of seconds.
    public boolean readText(byte[] text, int from, int to, VectorBuilder out) {

        if (!type.isDateTime() || !CompactTimes.isCompact(text, from, to)) {
            return read(text, from, to, out);
        }
        spelled.clear();
        return CompactTimes.spellOut(text, from, to, spelled)
                && read(spelled.bytes(), 0, spelled.size(), out);
    }

    /// Like [#readText], for a value that stood in quotes where numbers do not. A Dynamic keeps it
    /// as a string.
    public boolean readString(byte[] text, int from, int to, VectorBuilder out) {
        return parser instanceof DynamicParser dynamic
                ? dynamic.parseString(text, from, to, out)
                : readText(text, from, to, out);
    }

    private boolean readWholeGroup(byte[] text, int from, int to, VectorBuilder out) {
        int rows = out.size();
        int end = readGroup(text, skipBlanks(text, from, to), to, out);
        if (end >= 0 && skipBlanks(text, end, to) == to) {
            return true;
        }
        out.truncate(rows);
        return false;
    }

    /// Appends the value that starts at `from`, written as inside an array (`'it\'s'`, `NULL`, `[1,
    /// 2]`), and returns the position after it. After -1, for a refusal, the caller truncates the
    /// builder.
    public int readQuoted(byte[] text, int from, int to, VectorBuilder out) {
        return readQuoted(text, from, to, ',', out);
    }

    /// @param stop one more character that ends a value without quotes
    private int readQuoted(byte[] text, int from, int to, char stop, VectorBuilder out) {
        if (from == to) {
            return -1;
        }
        if (text[from] == '\'' || text[from] == '"') {
            int end = unquote(text, from, to);
            return end >= 0 && readString(unquoted.bytes(), 0, unquoted.size(), out) ? end : -1;
        }
        if (text[from] == '[' || text[from] == '(' || text[from] == '{') {
            return readGroup(text, from, to, out);
        }
        int end = from;
        while (end < to
                && text[end] != ','
                && text[end] != ']'
                && text[end] != ')'
                && text[end] != stop
                && (text[end] & 0xFF) > ' ') {
            end++;
        }
        if (NumberParser.isWord(text, from, end, "null")) {
            if (!type.nullable()) {
                return -1;
            }
            out.appendNull();
            return end;
        }
        return end > from && read(text, from, end, out) ? end : -1;
    }

    private int readGroup(byte[] text, int from, int to, VectorBuilder out) {
        if (kind == Kind.MAP) {
            return readMap(text, from, to, out);
        }
        boolean array = kind == Kind.ARRAY;
        if (from == to || children.isEmpty() || text[from] != (array ? '[' : '(')) {
            return -1;
        }
        int position = skipBlanks(text, from + 1, to);
        int count = 0;
        while (position < to && text[position] != (array ? ']' : ')')) {
            if ((count > 0 && text[position++] != ',') || (!array && count == children.size())) {
                return -1;
            }
            int child = array ? 0 : count;
            position =
                    children.get(child)
                            .readQuoted(text, skipBlanks(text, position, to), to, out.child(child));
            if (position < 0) {
                return -1;
            }
            position = skipBlanks(text, position, to);
            count++;
        }
        if (position == to || (!array && count != children.size())) {
            return -1;
        }
        out.endRow();
        return position + 1;
    }

    private int readMap(byte[] text, int from, int to, VectorBuilder out) {
        if (from == to || text[from] != '{') {
            return -1;
        }
        List<ValueReader> sides = children.getFirst().children;
        VectorBuilder entries = out.child(0);
        int position = skipBlanks(text, from + 1, to);
        for (int count = 0; position < to && (text[position] != '}' || count % 2 == 1); count++) {
            int side = count % 2;
            if (count > 0 && text[position++] != (side == 0 ? ',' : ':')) {
                return -1;
            }
            position =
                    sides.get(side)
                            .readQuoted(
                                    text,
                                    skipBlanks(text, position, to),
                                    to,
                                    side == 0 ? ':' : '}',
                                    entries.child(side));
            if (position < 0) {
                return -1;
            }
            position = skipBlanks(text, position, to);
            if (side == 1) {
                entries.endRow();
            }
        }
        if (position == to) {
            return -1;
        }
        out.endRow();
        return position + 1;
    }

    private int unquote(byte[] text, int from, int to) {
        unquoted.clear();
        int position = from + 1;
        while (position < to) {
            byte next = text[position++];
            if (next == '\\') {
                position = Escapes.unescapeOne(text, position, to, unquoted);
            } else if (next != text[from]) {
                unquoted.append(next);
            } else if (position < to && text[position] == next) {
                unquoted.append(text[position++]);
            } else {
                return position;
            }
        }
        return -1;
    }

    private static int skipBlanks(byte[] text, int from, int to) {
        int position = from;
        while (position < to && (text[position] & 0xFF) <= ' ') {
            position++;
        }
        return position;
    }
}
