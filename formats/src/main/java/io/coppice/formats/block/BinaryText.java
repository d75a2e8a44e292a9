package io.coppice.formats.block;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;

/// Writes the words, counts and strings that [BinaryStream] reads.
public final class BinaryText {
    private BinaryText() {}

    public static void word(TextBuffer out, long value, int width) {
        Words.putLong(out.reserve(Long.BYTES), out.size(), value);
        out.resize(out.size() + width);
    }

    public static void count(TextBuffer out, long count) {
        long rest = count;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            out.append((byte) (rest | 0x80));
        }
        out.append((byte) rest);
    }

    public static void string(TextBuffer out, String value) {
        byte[] bytes = value.getBytes(UTF_8);
        count(out, bytes.length);
        out.append(bytes);
    }
}
