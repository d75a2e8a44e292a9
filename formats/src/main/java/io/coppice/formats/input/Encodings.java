package io.coppice.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Map;

/// Looks at an input's first bytes, and gives its text as UTF-8 without a byte order mark.
final class Encodings {
    private static final Map<String, String> NOT_TEXT =
            Map.of(
                    "1f8b08",
                    "twice packed",
                    "28b52ffd",
                    "twice packed",
                    "fd377a585a",
                    "xz",
                    "504b0304",
                    "zip (or a spreadsheet)",
                    "5041523115",
                    "Parquet");

    private Encodings() {}

    static InputStream asUtf8(InputStream raw, String name) throws IOException {
        byte[] first = raw.readNBytes(5);
        String signature = HexFormat.of().formatHex(first);
        for (Map.Entry<String, String> kind : NOT_TEXT.entrySet()) {
            if (signature.startsWith(kind.getKey())) {
                throw new CoppiceException(
                        ErrorCode.INCORRECT_DATA,
                        name
                                + " is "
                                + kind.getValue()
                                + " data, not text. Name its format, or unpack or export it first");
            }
        }
        int skipped = signature.startsWith("efbbbf") ? 3 : 0;
        PushbackInputStream stream = new PushbackInputStream(raw, 5);
        stream.unread(first, skipped, first.length - skipped);
        boolean utf16 = signature.startsWith("fffe") || signature.startsWith("feff");
        return utf16
                ? new Transcoded(
                        new InputStreamReader(stream, StandardCharsets.UTF_16.newDecoder()))
                : stream;
    }

    private static final class Transcoded extends InputStream {
        private final Reader text;
        private ByteArrayInputStream ready = new ByteArrayInputStream(new byte[0]);

        Transcoded(Reader text) {
            this.text = text;
        }

        @Override
        public int read() throws IOException {
            return refilled().read();
        }

        @Override
        public int read(byte[] target, int from, int length) throws IOException {
            return refilled().read(target, from, length);
        }

        private InputStream refilled() throws IOException {
            if (ready.available() == 0) {
                char[] characters = new char[8193];
                int count = Math.max(0, text.read(characters, 0, characters.length - 1));
                if (count > 0 && Character.isHighSurrogate(characters[count - 1])) {
                    characters[count++] = (char) text.read();
                }
                ready = new ByteArrayInputStream(new String(characters, 0, count).getBytes(UTF_8));
            }
            return ready;
        }
    }
}
