/// Aggregate functions, with their states held by column for all groups.
@NullMarked
package io.coppice.core.aggregate;

import org.jspecify.annotations.NullMarked;
