package io.coppice.formats.input;

import io.coppice.core.vector.Scratch;
import org.jspecify.annotations.Nullable;

/// One input, open for reading into known columns. One thread at a time takes pieces, and any reads
/// them.
public interface Input extends AutoCloseable {
    /// Some whole rows, in the input's order.
    interface Piece {
        /// Hands over the rows in any number of batches, which may be empty. Each is good only
        /// during its call.
        void read(Scratch scratch, Rows rows);
    }

    /// Takes a batch, with the number of the input's bytes that it stands for.
    interface Rows {
        void accept(ParsedRows rows, long bytes);
    }

    /// The next piece, or `null` at the end.
    @Nullable Piece next();

    /// Frees what the input holds, but not the stream that it was given.
    @Override
    default void close() {}
}
