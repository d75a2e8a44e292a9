/// PostgreSQL's values as text, and the types that hold them here.
@NullMarked
package io.coppice.capture.value;

import org.jspecify.annotations.NullMarked;
