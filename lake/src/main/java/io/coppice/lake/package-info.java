/// Reads the tables of a data lake: `iceberg()`.
@NullMarked
package io.coppice.lake;

import org.jspecify.annotations.NullMarked;
