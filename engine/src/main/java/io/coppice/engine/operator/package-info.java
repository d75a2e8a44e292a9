/// Runs a plan: each operator pushes batches into the sinks of the one above it.
@NullMarked
package io.coppice.engine.operator;

import org.jspecify.annotations.NullMarked;
