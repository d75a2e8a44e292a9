/// The hottest loops, on the Vector API, each with a plain twin.
@NullMarked
package io.coppice.core.simd;

import org.jspecify.annotations.NullMarked;
