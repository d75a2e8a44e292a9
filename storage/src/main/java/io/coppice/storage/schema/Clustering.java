package io.coppice.storage.schema;

import org.jspecify.annotations.Nullable;

/// Says that a table's parts are kept from overlapping in its sort key, rather than few.
///
/// @param targetRows about how many rows a part is to have
/// @param suspended whether the background leaves overlap alone
/// @param curve if present, the sort key's expressions are its axes
public record Clustering(long targetRows, boolean suspended, @Nullable Curve curve) {
    public static final long DEFAULT_TARGET_ROWS = 1 << 20;
}
