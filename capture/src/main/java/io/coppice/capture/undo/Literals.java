package io.coppice.capture.undo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;

/// Writes PostgreSQL's string constants, each on one line.
final class Literals {
    private Literals() {}

    static String of(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return of(bytes, 0, bytes.length);
    }

    /// Bytes that are no UTF-8 are those that the source had, and go back as they are.
    static String of(byte[] bytes, int from, int to) {
        StringBuilder out = new StringBuilder(to - from + 2).append('\'');
        ByteBuffer rest = ByteBuffer.wrap(bytes, from, to - from);
        CharBuffer decoded = CharBuffer.allocate(to - from);
        CharsetDecoder decoder = UTF_8.newDecoder();
        while (rest.hasRemaining()) {
            boolean malformed = decoder.reset().decode(rest, decoded.clear(), true).isError();
            for (decoded.flip(); decoded.hasRemaining(); ) {
                char next = decoded.get();
                if (next < ' ' || next == 0x7F) {
                    escape((byte) next, out);
                } else {
                    out.repeat(next, next == '\'' || next == '\\' ? 2 : 1);
                }
            }
            if (malformed) {
                escape(rest.get(), out);
            }
        }
        return (out.indexOf("\\") < 0 ? "" : "E") + out.append('\'');
    }

    private static void escape(byte value, StringBuilder out) {
        out.append("\\x").append(HexFormat.of().toHexDigits(value));
    }
}
