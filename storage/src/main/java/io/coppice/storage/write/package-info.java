/// From inserted batches to sorted parts.
@NullMarked
package io.coppice.storage.write;

import org.jspecify.annotations.NullMarked;
