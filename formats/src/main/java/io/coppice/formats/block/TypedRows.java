package io.coppice.formats.block;

import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// A stream that states its columns once, and then has their rows in groups.
public interface TypedRows extends AutoCloseable {
    /// Some rows, which any thread may decode.
    interface Group {
        /// What they took of the stream.
        long bytes();

        /// Hands the rows over in batches, each of which is good only during its call.
        ///
        /// @param wanted the indexes of the batches' columns
        void read(List<Integer> wanted, Scratch scratch, Consumer<Batch> taker);
    }

    /// None if the stream is empty.
    List<Field> fields();

    /// The next group, or `null` at the end.
    @Nullable Group next() throws IOException;

    @Override
    void close();
}
