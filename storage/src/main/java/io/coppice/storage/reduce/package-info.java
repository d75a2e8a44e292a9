/// Combines rows with equal keys, as the MergeTree family does.
@NullMarked
package io.coppice.storage.reduce;

import org.jspecify.annotations.NullMarked;
