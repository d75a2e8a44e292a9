/// Coppice's HTTP interface, its SQL and its types, as the connector needs them.
@NullMarked
package io.coppice.spark.client;

import org.jspecify.annotations.NullMarked;
