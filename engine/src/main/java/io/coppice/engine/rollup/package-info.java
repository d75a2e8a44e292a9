/// Materialized views that equal their query: kept by a capture in its own commits, or on a
/// schedule.
@NullMarked
package io.coppice.engine.rollup;

import org.jspecify.annotations.NullMarked;
