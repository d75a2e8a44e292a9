package io.coppice.formats.output;

import io.coppice.core.vector.Batch;
import java.time.Duration;
import java.util.function.LongSupplier;

/// Writes one result to a stream, which it flushes at the end and does not close. A failed write is
/// an [UncheckedIOException].
public interface ResultWriter {
    void write(Batch batch);

    /// What may follow a result's rows.
    enum Appendix {
        /// One row, of `WITH TOTALS`.
        TOTALS,
        /// Two rows, with each column's least and greatest value.
        EXTREMES
    }

    /// Follows the last rows. As in ClickHouse, a format that has no place for it leaves it out.
    default void append(Appendix appendix, Batch rows) {}

    /// Offers the number of rows that reached the query's LIMIT, or -1 if it has none. A format
    /// that reports it asks at once.
    default void noteRowsBeforeLimit(LongSupplier rows) {}

    /// Ends the result. The figures are for the formats that report them.
    void finish(Duration elapsed, long rowsRead, long bytesRead);
}
