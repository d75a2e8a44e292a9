/// Resolves the names and types of a syntax tree, which gives a logical plan.
@NullMarked
package io.coppice.sql.bind;

import org.jspecify.annotations.NullMarked;
