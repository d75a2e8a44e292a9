/// Whole values of any type to and from text: vectors, NULLs, arrays, maps and tuples.
@NullMarked
package io.coppice.core.value;

import org.jspecify.annotations.NullMarked;
