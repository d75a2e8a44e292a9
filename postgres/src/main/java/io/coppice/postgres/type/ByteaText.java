package io.coppice.postgres.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.ValueSink;
import java.util.HexFormat;

/// The text of `bytea`: `\x` and pairs of hexadecimal digits, or bytes with octal escapes.
public final class ByteaText implements TextReader {
    private final TextBuffer bytes = new TextBuffer();

    public static void print(byte[] value, int from, int to, TextBuffer out) {
        out.append("\\x");
        for (int i = from; i < to; i++) {
            out.append(HexFormat.of().toHighHexDigit(value[i]))
                    .append(HexFormat.of().toLowHexDigit(value[i]));
        }
    }

    @Override
    public void read(byte[] text, int from, int to, ValueSink out) {
        bytes.clear();
        if (to - from >= 2 && text[from] == '\\' && text[from + 1] == 'x') {
            readHex(text, from + 2, to, bytes);
        } else {
            readEscaped(text, from, to, bytes);
        }
        out.appendBytes(bytes.bytes(), 0, bytes.size());
    }

    /// Blanks may stand between the pairs.
    public static void readHex(byte[] text, int from, int to, TextBuffer out) {
        for (int at = TextReader.start(text, from, to);
                at < to;
                at = TextReader.start(text, at + 2, to)) {
            int value =
                    at + 1 == to
                            ? -1
                            : Character.digit(text[at], 16) << 4
                                    | Character.digit(text[at + 1], 16);
            if (value < 0) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "Invalid hexadecimal data "
                                + TextReader.shown(text, from, to)
                                + ": each byte takes two digits");
            }
            out.append((byte) value);
        }
    }

    public static void readEscaped(byte[] text, int from, int to, TextBuffer out) {
        for (int at = from; at < to; ) {
            if (text[at] != '\\') {
                out.append(text[at++]);
            } else if (at + 1 < to && text[at + 1] == '\\') {
                out.append('\\');
                at += 2;
            } else {
                int value =
                        at + 3 >= to
                                ? -1
                                : Character.digit(text[at + 1], 4) << 6
                                        | Character.digit(text[at + 2], 8) << 3
                                        | Character.digit(text[at + 3], 8);
                if (value < 0) {
                    throw TextReader.invalid("bytea", text, from, to);
                }
                out.append((byte) value);
                at += 4;
            }
        }
    }
}
