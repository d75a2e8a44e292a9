package io.coppice.engine.spi;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The rows of an insert, in pieces that the engine's threads have decoded.
public interface SuppliedRows {
    /// The types of the batches' columns. They are converted as in an assignment.
    List<DataType> types();

    /// The next piece, which any thread may decode, or null after the last.
    ///
    /// @param refusingNull the columns in which a NULL is an error, which can then name its row
    @Nullable Supplier<Batch> next(BitSet refusingNull);
}
