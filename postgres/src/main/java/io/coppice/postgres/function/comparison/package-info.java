/// The comparisons, and the keys by which values are compared.
@NullMarked
package io.coppice.postgres.function.comparison;

import org.jspecify.annotations.NullMarked;
