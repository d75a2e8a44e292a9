package io.coppice.formats.parquet;

import io.coppice.io.RangedInput;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/// Reads small parts of a file, which it opens only if any is asked for.
final class FileRanges implements Closeable {
    interface Opener {
        RangedInput open() throws IOException;
    }

    private final Opener opener;
    private @Nullable RangedInput file;

    FileRanges(Opener opener) {
        this.opener = opener;
    }

    /// Those of the bytes that lie within the file.
    byte[] bytes(long position, int length) {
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
