/// Hash functions that give the same numbers as ClickHouse's, so that keys made with them carry
/// over.
@NullMarked
package io.coppice.core.function.hashing;

import org.jspecify.annotations.NullMarked;
