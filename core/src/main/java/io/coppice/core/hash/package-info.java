/// Hash tables that number distinct keys, for grouping, joins and dictionaries.
@NullMarked
package io.coppice.core.hash;

import org.jspecify.annotations.NullMarked;
