/// PostgreSQL's dates, times, intervals and time zones as single values: their arithmetic and their
/// text.
@NullMarked
package io.coppice.postgres.time;

import org.jspecify.annotations.NullMarked;
