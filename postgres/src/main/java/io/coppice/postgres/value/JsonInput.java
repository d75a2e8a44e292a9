package io.coppice.postgres.value;

import static io.coppice.core.text.JsonText.ABSENT;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.ValueSink;
import io.coppice.postgres.type.NumberText;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.TextReader;

/// Reads `jsonb`, whose strings must be texts and whose numbers must be numerics. For one thread.
public final class JsonInput implements TextReader {
    private final TextBuffer plain = new TextBuffer();
    private final TextBuffer normal = new TextBuffer();
    private final Numeric number = new Numeric();

    @Override
    public void read(byte[] text, int from, int to, ValueSink out) {
        JsonText json = new JsonText(text).endingAt(to);
        if (json.start(from) == ABSENT) {
            throw TextReader.invalid("json", text, from, to);
        }
        checkEscapes(text, from, to);
        plain.clear();
        int copied = from;
        for (int at = from; at < to; ) {
            boolean numeric = text[at] == '-' || (text[at] >= '0' && text[at] <= '9');
            int next = numeric || text[at] == '"' ? json.end(at) : at + 1;
            if (numeric) {
                NumberText.numeric(text, at, next, number).print(plain.append(text, copied, at));
                copied = next;
            }
            at = next;
        }
        plain.append(text, copied, to);
        json = new JsonText(plain.bytes()).endingAt(plain.size());
        normal.clear();
        JsonPrinter.normalise(json, TextReader.start(plain.bytes(), 0, plain.size()), normal);
        out.appendBytes(normal.bytes(), 0, normal.size());
    }

    /// Refuses valid JSON with an escape that stands for no character of a text.
    public static void checkEscapes(byte[] text, int from, int to) {
        int lowExpectedAt = -1;
        for (int at = from; at < to; at++) {
            long unit =
                    text[at] == '\\' && text[at + 1] == 'u'
                            ? NumberParser.hex(text, at + 2, 4)
                            : ' ';
            if (unit == 0 || Character.isLowSurrogate((char) unit) != (at == lowExpectedAt)) {
                throw new CoppiceException(
                        ErrorCode.CANNOT_PARSE_TEXT,
                        "The JSON "
                                + TextReader.shown(text, from, to)
                                + " has \\u0000 or half of a surrogate pair, which no text can hold");
            }
            lowExpectedAt = Character.isHighSurrogate((char) unit) ? at + 6 : lowExpectedAt;
            at += text[at] == '\\' ? 1 : 0;
        }
    }
}
