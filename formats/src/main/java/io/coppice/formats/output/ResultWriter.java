package io.coppice.formats.output;

import io.coppice.core.vector.Batch;
import java.time.Duration;

/// Writes one result to a stream, which it flushes at the end and does not close. A failed write is
/// an [UncheckedIOException].
public interface ResultWriter {
    void write(Batch batch);

    /// Ends the result. The figures are for the formats that report them.
    void finish(Duration elapsed, long rowsRead, long bytesRead);
}
