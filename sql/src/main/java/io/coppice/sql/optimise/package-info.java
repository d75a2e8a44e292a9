/// Rewrites a logical plan into one that gives the same answer with less work.
@NullMarked
package io.coppice.sql.optimise;

import org.jspecify.annotations.NullMarked;
