package io.coppice.storage.encoding;

import io.coppice.core.text.Words;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.util.Objects;

/// Up to 255 strings of one to eight bytes, each of which a one-byte code stands for (FSST: Boncz,
/// Neumann and Leis, 2020). The code 255 escapes one literal byte. Any string can be decoded alone,
/// with one load and one store for each code.
///
/// ```
/// symbols (u8), each one's length (u8), and then their bytes
/// ```
final class SymbolTable {
    static final int ESCAPE = 255;

    /// How far past its end decoding may write.
    static final int SLACK = Long.BYTES;

    final int size;

    /// Each symbol's bytes from the lowest up, with zeros above them.
    final long[] symbols;

    final byte[] lengths;

    /// @param symbols with room for 256, as `lengths` has
    SymbolTable(int size, long[] symbols, byte[] lengths) {
        this.size = size;
        this.symbols = symbols;
        this.lengths = lengths;
    }

    void write(ByteSink sink) {
        sink.writeByte(size);
        sink.writeRaw(lengths, 0, size);
        for (int code = 0; code < size; code++) {
            for (int i = 0; i < lengths[code]; i++) {
                sink.writeByte((int) (symbols[code] >>> (8 * i)));
            }
        }
    }

    static SymbolTable read(ByteSource source) {
        int size = source.readByte();
        long[] symbols = new long[256];
        byte[] lengths = new byte[256];
        System.arraycopy(source.array(), source.skip(size), lengths, 0, size);
        for (int code = 0; code < size; code++) {
            int length = 1 + Objects.checkIndex(lengths[code] - 1, Long.BYTES);
            symbols[code] = Words.getPartial(source.array(), source.skip(length), length);
        }
        return new SymbolTable(size, symbols, lengths);
    }

    /// Decodes the codes from `from` to `to` into `text` at `start`, and returns where they end.
    int decode(byte[] codes, int from, int to, byte[] text, int start) {
        long[] words = symbols;
        byte[] sizes = lengths;
        int at = from;
        int end = start;
        while (at < to) {
            if (at + Integer.BYTES <= to) {
                int four = Words.getInt(codes, at);
                if ((((four & 0x7F7F_7F7F) + 0x0101_0101) & four & 0x8080_8080) == 0) {
                    Words.putLong(text, end, words[four & 0xFF]);
                    end += sizes[four & 0xFF];
                    Words.putLong(text, end, words[four >>> 8 & 0xFF]);
                    end += sizes[four >>> 8 & 0xFF];
                    Words.putLong(text, end, words[four >>> 16 & 0xFF]);
                    end += sizes[four >>> 16 & 0xFF];
                    Words.putLong(text, end, words[four >>> 24]);
                    end += sizes[four >>> 24];
                    at += Integer.BYTES;
                    continue;
                }
            }
            int code = codes[at++] & 0xFF;
            if (code == ESCAPE) {
                text[end++] = codes[at++];
            } else {
                Words.putLong(text, end, words[code]);
                end += sizes[code];
            }
        }
        return end;
    }

    /// Whether the string whose codes start at `from`, and which is no shorter than `prefix`,
    /// starts with that. It stops at the first symbol that differs.
    ///
    /// @param prefix with [#SLACK] bytes after its `length`
    boolean startsWith(byte[] codes, int from, byte[] prefix, int length) {
        for (int at = from, done = 0; done < length; ) {
            int code = codes[at++] & 0xFF;
            long word = code == ESCAPE ? codes[at++] : symbols[code];
            int compared = Math.min(code == ESCAPE ? 1 : lengths[code], length - done);
            if ((word ^ Words.getLong(prefix, done)) << (Long.SIZE - 8 * compared) != 0) {
                return false;
            }
            done += compared;
        }
        return true;
    }
}
