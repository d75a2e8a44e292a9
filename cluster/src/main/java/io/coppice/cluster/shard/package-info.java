/// A shard's side: it runs the fragments and the statements that another server sends.
@NullMarked
package io.coppice.cluster.shard;

import org.jspecify.annotations.NullMarked;
