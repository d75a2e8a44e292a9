package io.coppice.lake.metadata;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/// What a manifest says of one column of a file. Any of it may be absent.
///
/// @param values how many there are, with NULLs and NaNs
public record ColumnMetrics(
        @Nullable Long values,
        @Nullable Long nulls,
        @Nullable Long nans,
        @Nullable ByteBuffer lower,
        @Nullable ByteBuffer upper) {
    public static final ColumnMetrics NONE = new ColumnMetrics(null, null, null, null, null);
}
