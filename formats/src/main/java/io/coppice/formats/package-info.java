/// Batches to and from text formats.
@NullMarked
package io.coppice.formats;

import org.jspecify.annotations.NullMarked;
