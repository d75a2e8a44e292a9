/// The routines of dates, times and intervals.
@NullMarked
package io.coppice.postgres.function.time;

import org.jspecify.annotations.NullMarked;
