/// The routines of ranges and multiranges.
@NullMarked
package io.coppice.postgres.function.range;

import org.jspecify.annotations.NullMarked;
