/// Functions that read JSON text.
@NullMarked
package io.coppice.core.function.json;

import org.jspecify.annotations.NullMarked;
