/// The loops and stock kernels that functions are made of.
@NullMarked
package io.coppice.core.function.kernel;

import org.jspecify.annotations.NullMarked;
