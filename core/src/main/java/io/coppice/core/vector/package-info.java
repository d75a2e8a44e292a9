/// Columns of values in memory, and the buffers that they are made from.
@NullMarked
package io.coppice.core.vector;

import org.jspecify.annotations.NullMarked;
