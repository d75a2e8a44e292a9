/// Hashes, random values, and facts about the statement.
@NullMarked
package io.coppice.core.function.system;

import org.jspecify.annotations.NullMarked;
