/// Statements that change the shards: inserts, and ON CLUSTER.
@NullMarked
package io.coppice.cluster.change;

import org.jspecify.annotations.NullMarked;
