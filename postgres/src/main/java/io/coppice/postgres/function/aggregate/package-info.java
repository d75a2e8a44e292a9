/// The aggregates, but for those of one family of types.
@NullMarked
package io.coppice.postgres.function.aggregate;

import org.jspecify.annotations.NullMarked;
