/// Writes results as text.
@NullMarked
package io.coppice.formats.output;

import org.jspecify.annotations.NullMarked;
