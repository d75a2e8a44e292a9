/// The routines of arrays.
@NullMarked
package io.coppice.postgres.function.array;

import org.jspecify.annotations.NullMarked;
