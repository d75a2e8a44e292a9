/// What the replicas of a table agree on: a log of entries, and the parts that follow from it. No
/// I/O.
@NullMarked
package io.coppice.cluster.replica.log;

import org.jspecify.annotations.NullMarked;
