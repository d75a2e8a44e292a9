/// Adds clusters and Distributed tables to an engine.
@NullMarked
package io.coppice.cluster.statement;

import org.jspecify.annotations.NullMarked;
