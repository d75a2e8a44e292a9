/// Runs this server's replicas, and takes their commits through the log.
@NullMarked
package io.coppice.cluster.replica.control;

import org.jspecify.annotations.NullMarked;
