package io.coppice.capture.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.value.Encoder;
import io.coppice.postgres.value.TextValues;
import io.coppice.postgres.value.ValueInput;
import java.time.ZoneId;
import java.util.Arrays;

/// Turns PostgreSQL's text of one type into vectors, and back. The text is that of a session in
/// UTC, with ISO dates and hexadecimal bytes. One thread uses a codec.
public final class ValueCodec {
    private static final int DATE_LENGTH = "2019-01-11".length();

    private static final byte[] NULL = "NULL".getBytes(UTF_8);

    private final SourceType type;
    private final ValueReader reader;
    private final ValueInput input;
    private final Encoder printer;
    private final TextBuffer element = new TextBuffer();
    private final TextBuffer decoded = new TextBuffer();

    public ValueCodec(SourceType type) {
        this.type = type;
        ZoneId utc = ZoneOffsets.UTC.zone();
        reader = ValueReader.of(type.single().withNullable(true), utc);
        input = ValueInput.of(type.single(), FunctionContext.inZone(utc));
        printer = TextValues.of(type.held(), utc);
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
            case DATE ->
                    (to - from == DATE_LENGTH && reader.read(text, from, to, out))
                            || readAny(text, from, to, out);
            case TIMESTAMP, TIMESTAMP_WITH_ZONE ->
                    (to - from > DATE_LENGTH
                                    && text[from + 4] == '-'
                                    && text[to - 1] != 'C'
                                    && reader.read(text, from, to, out))
                            || readAny(text, from, to, out);
            case NUMERIC ->
                    type.precision() == 0
                            ? readAny(text, from, to, out)
                            : fitsScale(text, from, to) && reader.read(text, from, to, out);
            case OTHER -> readAny(text, from, to, out);
            default -> reader.read(text, from, to, out);
        };
    }

    /// Takes every spelling that PostgreSQL has, but is slower than a reader of the usual one.
    private boolean readAny(byte[] text, int from, int to, VectorBuilder out) {
        try {
            input.read(text, from, to, out);
            return true;
        } catch (CoppiceException _) {
            return false;
        }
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
        printer.write(vector, row, out);
    }
}
