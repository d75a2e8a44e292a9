/// Importing files into a table, for `coppice import` and the console.
@NullMarked
package io.coppice.engine.load;

import org.jspecify.annotations.NullMarked;
