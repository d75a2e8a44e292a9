/// Appending.
@NullMarked
package io.coppice.spark.write;

import org.jspecify.annotations.NullMarked;
