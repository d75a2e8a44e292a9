package io.coppice.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.aggregate.StateColumns;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.Addresses;
import io.coppice.core.text.CompactTimes;
import io.coppice.core.text.Escapes;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.TimeParser;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;

/// Reads text as values of one type, for one thread. Text that is invalid, or out of the type's
/// range, is refused and appends nothing.
public final class ValueReader {
    private final DataType type;
    private final Kind kind;
    private final ZoneOffsets zone;
    private final long min;
    private final long max;
    private final boolean wide;
    private final boolean rounds;
    private final Predicate<byte[]> states;
    private final List<ValueReader> children;
    private final byte[][] labelNames;
    private final long[] labelValues;
    private final NumberParser numbers = new NumberParser();
    private final TimeParser times = new TimeParser();
    private final Addresses addresses = new Addresses();
    private final TextBuffer unquoted = new TextBuffer();
    private final TextBuffer spelled = new TextBuffer(32);

    private ValueReader(DataType type, ZoneId sessionZone, boolean rounds) {
        this.rounds = rounds;
        this.type = type;
        this.kind = type.kind();
        this.zone = ZoneOffsets.of(type.zone() == null ? sessionZone : type.zone());
        this.min = type.minValue();
        this.max = type.maxValue();
        this.wide = type.lane() == Lane.WIDE;
        this.states = type.isState() ? StateColumns.checker(type) : _ -> false;
        this.children = new ArrayList<>();
        for (DataType element : type.elements()) {
            children.add(new ValueReader(element, sessionZone, rounds));
        }
        List<DataType.Label> labels = new ArrayList<>(type.labels());
        labels.sort(
                Comparator.comparing(
                        label -> label.name().getBytes(UTF_8), Arrays::compareUnsigned));
        this.labelNames = new byte[labels.size()][];
        this.labelValues = new long[labels.size()];
        for (int i = 0; i < labels.size(); i++) {
            labelNames[i] = labels.get(i).name().getBytes(UTF_8);
            labelValues[i] = labels.get(i).value();
        }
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
        ErrorCode code =
                switch (kind) {
                    case DATE, DATE32 -> ErrorCode.CANNOT_PARSE_DATE;
                    case DATE_TIME, DATE_TIME64 -> ErrorCode.CANNOT_PARSE_DATETIME;
                    case UUID -> ErrorCode.CANNOT_PARSE_UUID;
                    case FIXED_STRING -> ErrorCode.TOO_LARGE_STRING_SIZE;
                    case BOOL -> ErrorCode.CANNOT_PARSE_BOOL;
                    case ENUM8, ENUM16 -> ErrorCode.UNKNOWN_ELEMENT_OF_ENUM;
                    default -> ErrorCode.CANNOT_PARSE_TEXT;
                };
        String shown =
                new String(text, from, Math.min(to - from, 200), UTF_8)
                        + (to - from > 200 ? "..." : "");
        String cause =
                type.isState()
                        ? "it is not a state that Coppice made for this function"
                        : type.isJson()
                                ? "it is not valid JSON, or is nested more than "
                                        + JsonText.DEEPEST
                                        + " deep"
                                : kind == Kind.FIXED_STRING
                                        ? "it has " + (to - from) + " bytes"
                                        : "it is invalid or out of the type's range";
        return new CoppiceException(
                code, "Cannot read '" + shown + "' as " + type.bare() + ": " + cause);
    }

    /// Appends the whole range as one value, and answers whether it was one. A string is taken as
    /// it is. How NULL is spelled is the caller's business, except inside arrays and tuples.
    public boolean read(byte[] text, int from, int to, VectorBuilder out) {
        return switch (kind) {
            case STRING -> {
                out.appendBytes(text, from, to - from);
                yield true;
            }
            case FIXED_STRING ->
                    to - from <= type.fixedLength() && appendPadded(text, from, to, out);
            case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, INTERVAL ->
                    numbers.signed(text, from, to, min, max) && append(numbers.value(), out);
            case UINT64 -> numbers.unsigned(text, from, to) && append(numbers.value(), out);
            case BOOL -> numbers.bool(text, from, to) && append(numbers.value(), out);
            case FLOAT32 -> numbers.float32(text, from, to) && appendReal(out);
            case FLOAT64 -> numbers.float64(text, from, to) && appendReal(out);
            case DECIMAL ->
                    numbers.decimal(text, from, to, type.precision(), type.scale(), rounds)
                            && (wide ? appendWide(out) : append(numbers.value(), out));
            case UUID -> numbers.uuid(text, from, to) && appendWide(out);
            case DATE, DATE32 -> times.date(text, from, to) && appendTime(out);
            case DATE_TIME, DATE_TIME64 ->
                    times.timestamp(text, from, to, type.scale(), zone) && appendTime(out);
            case ENUM8, ENUM16 -> readLabel(text, from, to, out);
            case IPV4 -> addresses.ipv4(text, from, to) && append(addresses.low(), out);
            case IPV6 -> addresses.ipv6(text, from, to) && appendAddress(out);
            case ARRAY, TUPLE, MAP -> readWholeGroup(text, from, to, out);
            case AGGREGATE_FUNCTION -> readState(Arrays.copyOfRange(text, from, to), out);
            case JSON, JSONB -> JsonText.read(text, from, to, kind == Kind.JSONB, out);
            case NOTHING -> false;
        };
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

    private static boolean append(long value, VectorBuilder out) {
        out.appendLong(value);
        return true;
    }

    private boolean appendPadded(byte[] text, int from, int to, VectorBuilder out) {
        int length = type.fixedLength();
        spelled.clear();
        byte[] padded = spelled.reserve(length);
        System.arraycopy(text, from, padded, 0, to - from);
        Arrays.fill(padded, to - from, length, (byte) 0);
        out.appendBytes(padded, 0, length);
        return true;
    }

    private boolean readState(byte[] state, VectorBuilder out) {
        if (!states.test(state)) {
            return false;
        }
        out.appendBytes(state, 0, state.length);
        return true;
    }

    private boolean appendReal(VectorBuilder out) {
        out.appendDouble(numbers.real());
        return true;
    }

    private boolean appendWide(VectorBuilder out) {
        out.appendWide(numbers.high(), numbers.value());
        return true;
    }

    private boolean appendAddress(VectorBuilder out) {
        out.appendWide(addresses.high(), addresses.low());
        return true;
    }

    private boolean appendTime(VectorBuilder out) {
        return times.value() >= min && times.value() <= max && append(times.value(), out);
    }

    private boolean readLabel(byte[] text, int from, int to, VectorBuilder out) {
        int low = 0;
        int high = labelNames.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            int order =
                    Arrays.compareUnsigned(
                            labelNames[middle], 0, labelNames[middle].length, text, from, to);
            if (order == 0) {
                return append(labelValues[middle], out);
            }
            low = order < 0 ? middle + 1 : low;
            high = order < 0 ? high : middle;
        }
        if (numbers.signed(text, from, to, min, max)) {
            for (long value : labelValues) {
                if (value == numbers.value()) {
                    return append(value, out);
                }
            }
        }
        return false;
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
            return end >= 0 && readText(unquoted.bytes(), 0, unquoted.size(), out) ? end : -1;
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
