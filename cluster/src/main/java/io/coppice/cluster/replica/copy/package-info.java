/// One replica's files, and how they follow the log.
@NullMarked
package io.coppice.cluster.replica.copy;

import org.jspecify.annotations.NullMarked;
