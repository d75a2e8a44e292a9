/// Sorting more rows than fit in memory.
@NullMarked
package io.coppice.storage.spill;

import org.jspecify.annotations.NullMarked;
