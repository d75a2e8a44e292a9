/// The order of values, and sorting by it.
@NullMarked
package io.coppice.core.sort;

import org.jspecify.annotations.NullMarked;
