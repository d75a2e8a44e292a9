/// The filters and value sets of declared indexes.
@NullMarked
package io.coppice.storage.index;

import org.jspecify.annotations.NullMarked;
