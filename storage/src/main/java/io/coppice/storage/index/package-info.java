/// Indexes: the filters and value sets inside a part, and the files of keys beside it.
@NullMarked
package io.coppice.storage.index;

import org.jspecify.annotations.NullMarked;
