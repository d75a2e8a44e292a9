/// Which servers make up a cluster.
@NullMarked
package io.coppice.cluster.topology;

import org.jspecify.annotations.NullMarked;
