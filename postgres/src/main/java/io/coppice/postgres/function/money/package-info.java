/// The routines of `money`.
@NullMarked
package io.coppice.postgres.function.money;

import org.jspecify.annotations.NullMarked;
