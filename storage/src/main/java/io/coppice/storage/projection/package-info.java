/// Projections: parts that are derived from a part, and lie beside it.
@NullMarked
package io.coppice.storage.projection;

import org.jspecify.annotations.NullMarked;
