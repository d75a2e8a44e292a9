/// Threads, memory and cancellation for running queries.
@NullMarked
package io.coppice.engine.schedule;

import org.jspecify.annotations.NullMarked;
