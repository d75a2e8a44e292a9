/// Turns scripts and statements into syntax trees.
@NullMarked
package io.coppice.sql.parse;

import org.jspecify.annotations.NullMarked;
