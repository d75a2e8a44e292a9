/// Comparisons and IN, by value across types.
@NullMarked
package io.coppice.core.function.comparison;

import org.jspecify.annotations.NullMarked;
