/// The routines of `inet` and `cidr`.
@NullMarked
package io.coppice.postgres.function.network;

import org.jspecify.annotations.NullMarked;
