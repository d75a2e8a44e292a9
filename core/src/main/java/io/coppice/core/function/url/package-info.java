/// Functions that take URLs apart, without checking them.
@NullMarked
package io.coppice.core.function.url;

import org.jspecify.annotations.NullMarked;
