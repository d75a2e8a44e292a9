/// Scalar functions: each declared once, with its kernel and its bounds rule.
@NullMarked
package io.coppice.core.function;

import org.jspecify.annotations.NullMarked;
