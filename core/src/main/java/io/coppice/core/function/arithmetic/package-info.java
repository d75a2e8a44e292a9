/// Arithmetic, bit operations, rounding and mathematics.
@NullMarked
package io.coppice.core.function.arithmetic;

import org.jspecify.annotations.NullMarked;
