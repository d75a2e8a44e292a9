/// What the server that was asked and the shards send each other. Nothing of it is stored, and all
/// servers of a cluster must speak one version.
@NullMarked
package io.coppice.cluster.wire;

import org.jspecify.annotations.NullMarked;
