package io.coppice.core.bounds;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Vector;
import org.jspecify.annotations.Nullable;

/// All that is known about an expression over a zone. It may allow values that no row has, and
/// never leaves out one that a row has.
///
/// A truth value is three-valued through this too: it may be true if the range holds a value other
/// than 0, false if it holds 0, and NULL if `mayBeNull`.
///
/// @param values if known, a flat vector without NULLs that holds every value, in any order
/// @param probe a declared index's filter over the values
public record Bounds(
        boolean mayBeNull, Range range, @Nullable Vector values, @Nullable Probe probe) {
    public static final Bounds ONLY_NULL = of(Range.NONE, true);

    public static Bounds of(Range range, boolean mayBeNull) {
        return new Bounds(mayBeNull, range, null, null);
    }

    public static Bounds unknown(DataType type) {
        return of(Range.ANY, type.nullable());
    }
}
