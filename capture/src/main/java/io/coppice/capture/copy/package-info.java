/// Reads whole tables in one snapshot of the source.
@NullMarked
package io.coppice.capture.copy;

import org.jspecify.annotations.NullMarked;
