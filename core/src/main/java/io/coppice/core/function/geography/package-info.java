/// Functions of points on the Earth and in the plane.
@NullMarked
package io.coppice.core.function.geography;

import org.jspecify.annotations.NullMarked;
