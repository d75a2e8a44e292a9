/// The blocks of ClickHouse's Native format, which its TCP protocol carries too.
@NullMarked
package io.coppice.formats.block;

import org.jspecify.annotations.NullMarked;
