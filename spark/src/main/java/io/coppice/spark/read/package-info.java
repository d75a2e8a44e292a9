/// Scans: what is pushed down, how the rest is split, and the columnar reader.
@NullMarked
package io.coppice.spark.read;

import org.jspecify.annotations.NullMarked;
