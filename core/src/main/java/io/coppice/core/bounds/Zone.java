package io.coppice.core.bounds;

import org.jspecify.annotations.Nullable;

/// Some rows, such as a part or a granule, known through their statistics alone.
public interface Zone {
    /// The bounds of the column with this id.
    Bounds column(int id);

    /// What a partition's value or a declared index knows about one of the expressions that the
    /// evaluator was given as facts, by its place in that list.
    default @Nullable Bounds fact(int index) {
        return null;
    }
}
