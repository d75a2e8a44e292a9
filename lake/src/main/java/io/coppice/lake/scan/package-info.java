/// Skips and reads the files of a snapshot, without their deleted rows.
@NullMarked
package io.coppice.lake.scan;

import org.jspecify.annotations.NullMarked;
