/// Databases, tables and their parts, as snapshots that transactions move forward.
@NullMarked
package io.coppice.storage.table;

import org.jspecify.annotations.NullMarked;
