/// Parts, truncation, arithmetic and formatting of dates and times.
@NullMarked
package io.coppice.core.function.date;

import org.jspecify.annotations.NullMarked;
