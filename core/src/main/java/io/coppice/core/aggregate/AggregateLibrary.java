package io.coppice.core.aggregate;

import io.coppice.core.type.Library;
import org.jspecify.annotations.Nullable;

/// The aggregates of a dialect. Their names are in lower case, and start with its name and a dot.
public interface AggregateLibrary extends Library {
    @Nullable AggregateFunction aggregate(String name);
}
