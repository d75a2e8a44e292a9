/// The interfaces through which work gets threads and memory.
@NullMarked
package io.coppice.core.task;

import org.jspecify.annotations.NullMarked;
