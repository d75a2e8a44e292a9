/// A query over Distributed tables: what runs on the shards, and how their answers come together.
@NullMarked
package io.coppice.cluster.query;

import org.jspecify.annotations.NullMarked;
