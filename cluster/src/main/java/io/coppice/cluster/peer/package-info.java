/// Calls to other servers.
@NullMarked
package io.coppice.cluster.peer;

import org.jspecify.annotations.NullMarked;
