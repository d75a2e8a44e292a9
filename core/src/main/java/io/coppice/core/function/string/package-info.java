/// Functions on strings, and pattern matching.
@NullMarked
package io.coppice.core.function.string;

import org.jspecify.annotations.NullMarked;
