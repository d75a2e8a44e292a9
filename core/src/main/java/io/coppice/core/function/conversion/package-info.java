/// Casts and the conversion functions.
@NullMarked
package io.coppice.core.function.conversion;

import org.jspecify.annotations.NullMarked;
