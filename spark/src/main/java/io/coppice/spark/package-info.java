/// The Spark catalog. Only its name and its options are public; `docs/spark.md` gives them.
@NullMarked
package io.coppice.spark;

import org.jspecify.annotations.NullMarked;
