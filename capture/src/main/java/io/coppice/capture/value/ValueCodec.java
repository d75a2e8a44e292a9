package io.coppice.capture.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.Int128;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.TimePrinter;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.WideVector;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HexFormat;

/// Turns PostgreSQL's text of one type into vectors, and back. The text is that of a session in
/// UTC, with ISO dates and hexadecimal bytes. One thread uses a codec.
public final class ValueCodec {
    private static final int DATE_LENGTH = "2019-01-11".length();
    private static final int MICROSECONDS = 6;
    private static final byte[] NULL = "NULL".getBytes(UTF_8);

    private final SourceType type;
    private final DataType single;
    private final ValueReader reader;
    private final TextBuffer element = new TextBuffer();
    private final TextBuffer decoded = new TextBuffer();

    public ValueCodec(SourceType type) {
        this.type = type;
        single = type.array() ? type.held().element() : type.held();
        reader = ValueReader.of(single, ZoneOffsets.UTC.zone());
    }

    /// Appends a value if the type holds it exactly, and else nothing.
    public boolean read(byte[] text, int from, int to, VectorBuilder out) {
        if (!type.array()) {
            return readSingle(text, from, to, out);
        }
        int rows = out.size();
        if (readElements(text, from, to, out.child(0))) {
            out.endRow();
            return true;
        }
        out.truncate(rows);
        return false;
    }

    private boolean readSingle(byte[] text, int from, int to, VectorBuilder out) {
        return switch (type.form()) {
            case TEXT, JSON, JSONB -> {
                out.appendBytes(text, from, to - from);
                yield true;
            }
            case BYTES -> readHex(text, from, to, out);
            case DATE -> to - from == DATE_LENGTH && reader.read(text, from, to, out);
            case TIMESTAMP, TIMESTAMP_WITH_ZONE ->
                    to - from >= DATE_LENGTH
                            && text[from + 4] == '-'
                            && reader.read(text, from, to, out);
            case NUMERIC ->
                    (type.precision() == 0 || fitsScale(text, from, to))
                            && reader.read(text, from, to, out);
            default -> reader.read(text, from, to, out);
        };
    }

    private boolean fitsScale(byte[] text, int from, int to) {
        int point = from;
        while (point < to && text[point] != '.') {
            if (text[point++] == 'e') {
                return false;
            }
        }
        for (int at = point + 1; at < to; at++) {
            if (text[at] == 'e' || (at > point + type.scale() && text[at] != '0')) {
                return false;
            }
        }
        return true;
    }

    private boolean readHex(byte[] text, int from, int to, VectorBuilder out) {
        if (to - from < 2 || text[from] != '\\' || text[from + 1] != 'x' || (to - from) % 2 != 0) {
            return false;
        }
        int length = (to - from) / 2 - 1;
        byte[] bytes = decoded.reserve(length);
        int invalid = 0;
        for (int i = 0, at = from + 2; i < length; i++, at += 2) {
            int value = Character.digit(text[at], 16) << 4 | Character.digit(text[at + 1], 16);
            invalid |= value;
            bytes[i] = (byte) value;
        }
        if (invalid >= 0) {
            out.appendBytes(bytes, 0, length);
        }
        return invalid >= 0;
    }

    /// Only an array of one dimension that starts at 1 is held: `{{1},{2}}` and `[0:1]={7,8}` are
    /// not.
    private boolean readElements(byte[] text, int from, int to, VectorBuilder out) {
        int end = to - 1;
        if (to - from < 2 || text[from] != '{' || text[end] != '}' || text[from + 1] == '{') {
            return false;
        }
        for (int at = from + 1; at < end; at++) {
            boolean quoted = text[at] == '"';
            element.clear();
            for (at += quoted ? 1 : 0; at < end && text[at] != (quoted ? '"' : ','); at++) {
                element.append(text[text[at] == '\\' ? ++at : at]);
            }
            at += quoted ? 1 : 0;
            if (!quoted
                    && Arrays.equals(element.bytes(), 0, element.size(), NULL, 0, NULL.length)) {
                out.appendNull();
            } else if (!readSingle(element.bytes(), 0, element.size(), out)) {
                return false;
            }
        }
        return true;
    }

    /// Prints a row of a flat vector that is not NULL, so that [#read] gives it back.
    public void print(Vector vector, int row, TextBuffer out) {
        if (!(vector instanceof ListVector list)) {
            printSingle(vector, row, out);
            return;
        }
        out.append('{');
        for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
            if (i > list.offsets()[row]) {
                out.append(',');
            }
            if (list.elements().isNull(i)) {
                out.append(NULL);
            } else {
                element.clear();
                printSingle(list.elements(), i, element);
                appendElement(out);
            }
        }
        out.append('}');
    }

    private void appendElement(TextBuffer out) {
        byte[] text = element.bytes();
        boolean quoted =
                element.size() == 0 || NumberParser.isWord(text, 0, element.size(), "null");
        for (int i = 0; i < element.size() && !quoted; i++) {
            quoted = "\"\\{}, \t\n\r\f\013".indexOf(text[i]) >= 0;
        }
        if (quoted) {
            DoubleQuoting.backslashed(text, 0, element.size(), out);
        } else {
            out.append(text, 0, element.size());
        }
    }

    private void printSingle(Vector vector, int row, TextBuffer out) {
        switch (vector) {
            case LongVector longs -> printLong(longs.values()[row], out);
            case DoubleVector doubles -> printFloat(doubles.values()[row], out);
            case BytesVector strings when type.form() == TextForm.BYTES ->
                    out.append("\\x")
                            .append(
                                    HexFormat.of()
                                            .formatHex(
                                                    strings.bytes(),
                                                    strings.offsets()[row],
                                                    strings.offsets()[row + 1]));
            case BytesVector strings ->
                    out.append(strings.bytes(), strings.offsets()[row], strings.offsets()[row + 1]);
            case WideVector wide when type.form() == TextForm.UUID ->
                    NumberPrinter.uuid(out, wide.high()[row], wide.low()[row]);
            case WideVector wide ->
                    out.append(
                            new BigDecimal(
                                            Int128.toBig(wide.high()[row], wide.low()[row]),
                                            type.scale())
                                    .toPlainString());
            default -> throw new IllegalArgumentException("not flat");
        }
    }

    private void printLong(long value, TextBuffer out) {
        switch (type.form()) {
            case BOOL -> out.append(value == 0 ? 'f' : 't');
            case DATE -> TimePrinter.date(out, value);
            case TIMESTAMP -> printTimestamp(value, out);
            case TIMESTAMP_WITH_ZONE -> printTimestamp(value, out).append("+00");
            case NUMERIC -> {
                long unit = PowersOfTen.of(type.scale());
                NumberPrinter.unsigned(value < 0 ? out.append('-') : out, Math.abs(value) / unit);
                if (type.scale() > 0) {
                    NumberPrinter.padded(out.append('.'), Math.abs(value) % unit, type.scale());
                }
            }
            default -> NumberPrinter.signed(out, value);
        }
    }

    private static TextBuffer printTimestamp(long microseconds, TextBuffer out) {
        TimePrinter.timestamp(out, microseconds, MICROSECONDS, ZoneOffsets.UTC);
        int size = out.size();
        while (out.bytes()[size - 1] == '0') {
            size--;
        }
        out.resize(out.bytes()[size - 1] == '.' ? size - 1 : size);
        return out;
    }

    private void printFloat(double value, TextBuffer out) {
        if (!Double.isFinite(value)) {
            out.append(Double.toString(value));
        } else if (type.form() == TextForm.FLOAT32) {
            NumberPrinter.float32(out, (float) value);
        } else {
            NumberPrinter.float64(out, value);
        }
    }
}
