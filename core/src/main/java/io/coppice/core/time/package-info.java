/// Calendar arithmetic and time zones on primitive values, with no allocation per row.
@NullMarked
package io.coppice.core.time;

import org.jspecify.annotations.NullMarked;
