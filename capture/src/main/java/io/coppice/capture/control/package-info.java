/// Creates, changes, checks and drops captures.
@NullMarked
package io.coppice.capture.control;

import org.jspecify.annotations.NullMarked;
