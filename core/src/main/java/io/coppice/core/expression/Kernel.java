package io.coppice.core.expression;

import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;

/// Computes a function for all rows of its arguments. Many threads use a kernel at once.
public interface Kernel {
    /// Computes the rows.
    ///
    /// @param arguments each flat or a [ConstantVector], of `rows` rows, at least one. A literal
    ///   that is not NULL is always constant, and any other argument may be.
    /// @return `rows` rows in any form, in arrays from `scratch` or from the arguments
    Vector apply(Vector[] arguments, int rows, Scratch scratch);
}
