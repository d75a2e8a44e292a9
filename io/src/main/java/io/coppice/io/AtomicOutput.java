package io.coppice.io;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;

/// A file that is being written. Readers see none of it before [#commit()], and closing it without
/// that leaves things as they were.
public interface AtomicOutput extends Closeable {
    /// Takes the bytes. Closing it commits nothing, so a compressor may be closed over it.
    OutputStream stream();

    /// Makes all that was written durable and visible.
    void commit() throws IOException;
}
