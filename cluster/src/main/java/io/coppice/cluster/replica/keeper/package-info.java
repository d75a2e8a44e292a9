/// A table's nodes in ZooKeeper: its log, its replicas and its lock.
@NullMarked
package io.coppice.cluster.replica.keeper;

import org.jspecify.annotations.NullMarked;
