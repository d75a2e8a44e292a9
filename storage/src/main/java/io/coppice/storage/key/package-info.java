/// Finds rows by their unique key.
@NullMarked
package io.coppice.storage.key;

import org.jspecify.annotations.NullMarked;
