/// Arrays and tuples.
@NullMarked
package io.coppice.core.function.collection;

import org.jspecify.annotations.NullMarked;
