/// Writes the PostgreSQL scripts that put a source's rows back as they were.
@NullMarked
package io.coppice.capture.undo;

import org.jspecify.annotations.NullMarked;
