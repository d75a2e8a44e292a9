/// The routines of LIKE, SIMILAR TO and regular expressions.
@NullMarked
package io.coppice.postgres.function.pattern;

import org.jspecify.annotations.NullMarked;
