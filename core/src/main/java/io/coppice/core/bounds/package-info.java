/// What is known about the values of an expression over a zone of rows.
@NullMarked
package io.coppice.core.bounds;

import org.jspecify.annotations.NullMarked;
