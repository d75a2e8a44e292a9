/// The vocabulary in which a scalar function is declared and bound.
@NullMarked
package io.coppice.core.function.declaration;

import org.jspecify.annotations.NullMarked;
