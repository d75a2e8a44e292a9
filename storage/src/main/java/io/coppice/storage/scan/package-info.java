/// The scan that skips: it walks a table's zones, and reads only the granules that may matter.
@NullMarked
package io.coppice.storage.scan;

import org.jspecify.annotations.NullMarked;
