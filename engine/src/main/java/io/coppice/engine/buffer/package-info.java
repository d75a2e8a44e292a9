/// Holds the rows of operators that must see all their input: in memory while there is room, and
/// else on disk.
@NullMarked
package io.coppice.engine.buffer;

import org.jspecify.annotations.NullMarked;
