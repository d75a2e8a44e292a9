/// The routines of integers, floats and `numeric`.
@NullMarked
package io.coppice.postgres.function.number;

import org.jspecify.annotations.NullMarked;
