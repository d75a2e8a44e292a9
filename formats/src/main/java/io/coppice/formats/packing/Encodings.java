package io.coppice.formats.packing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.Words;
import io.coppice.formats.FormatSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/// Turns an input's bytes into UTF-8, which is what the parsers read.
public final class Encodings {
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

    /// The way out where text is not in the encoding that it was taken for.
    public static final String ADVICE =
            "Name its encoding with --encoding or the setting input_format_encoding, such as 'windows-1252' or 'UTF-16LE'. 'binary' keeps the bytes as they are";

    private Encodings() {}

    /// The text in the encoding that its byte order mark names, else the settings, else UTF-8.
    /// Reading throws a [CharacterCodingException] where it breaks any other encoding.
    public static InputStream asUtf8(InputStream raw, FormatSettings settings) throws IOException {
        BOMInputStream text =
                BOMInputStream.builder()
                        .setInputStream(raw)
                        .setByteOrderMarks(
                                ByteOrderMark.UTF_8,
                                ByteOrderMark.UTF_16LE,
                                ByteOrderMark.UTF_16BE,
                                ByteOrderMark.UTF_32LE,
                                ByteOrderMark.UTF_32BE)
                        .get();
        Charset charset =
                text.hasBOM() ? Charset.forName(text.getBOMCharsetName()) : settings.encoding();
        return charset == null || charset.equals(UTF_8)
                ? text
                : ReaderInputStream.builder()
                        .setReader(new InputStreamReader(text, charset.newDecoder()))
                        .setCharset(UTF_8)
                        .get();
    }

    /// Where some bytes stop being UTF-8, or `to`.
    public static int endOfUtf8(byte[] bytes, int from, int to) {
        int at = from;
        while (at + 8 <= to && (Words.getLong(bytes, at) & HIGH_BITS) == 0) {
            at += 8;
        }
        ByteBuffer rest = ByteBuffer.wrap(bytes, at, to - at);
        CharsetDecoder decoder = UTF_8.newDecoder();
        CharBuffer characters = CharBuffer.allocate(Math.min(8192, to - at + 2));
        while (decoder.decode(rest, characters, true).isOverflow()) {
            characters.clear();
        }
        return rest.position();
    }
}
