package io.coppice.formats.parquet;

import io.coppice.io.RangedInput;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Reads small parts of a file, which it opens only if any is asked for.
final class FileRanges implements Closeable {
    interface Opener {
        RangedInput open() throws IOException;
    }

    /// The last bytes of a file, which came with its footer.
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Tail(long start, byte[] held) {
        /// Those of the bytes that lie within the file, if they are here.
        byte @Nullable [] bytes(long position, int length) {
            if (position < start) {
                return null;
            }
            int from = (int) Math.min(position - start, held.length);
            return Arrays.copyOfRange(held, from, from + Math.clamp(length, 0, held.length - from));
        }
    }

    private final Tail tail;
    private final Opener opener;
    private @Nullable RangedInput file;

    FileRanges(Opener opener, Tail tail) {
        this.tail = tail;
        this.opener = opener;
    }

    /// Those of the bytes that lie within the file.
    byte[] bytes(long position, int length) {
        byte[] held = tail.bytes(position, length);
        if (held != null) {
            return held;
        }
        try {
            if (file == null) {
                file = opener.open();
            }
            return position < 0 || position >= file.size() || length <= 0
                    ? new byte[0]
                    : file.from(position)
                            .readNBytes((int) Math.min(length, file.size() - position));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }
}
