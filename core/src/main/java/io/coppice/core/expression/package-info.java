/// Typed expressions, and their evaluation over batches.
@NullMarked
package io.coppice.core.expression;

import org.jspecify.annotations.NullMarked;
