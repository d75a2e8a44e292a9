/// Plugs replication into an engine: its statements and its system table.
@NullMarked
package io.coppice.cluster.replica.statement;

import org.jspecify.annotations.NullMarked;
