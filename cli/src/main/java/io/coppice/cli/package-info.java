/// The `coppice` command, which wires the other modules together.
@NullMarked
package io.coppice.cli;

import org.jspecify.annotations.NullMarked;
