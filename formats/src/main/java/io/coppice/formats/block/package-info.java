/// The blocks of ClickHouse's Native format, which its TCP protocol carries too, and what the other
/// binary formats of blocks share with it.
@NullMarked
package io.coppice.formats.block;

import org.jspecify.annotations.NullMarked;
