/// Logical types, and the few physical lanes that carry them.
@NullMarked
package io.coppice.core.type;

import org.jspecify.annotations.NullMarked;
