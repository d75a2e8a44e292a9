/// The routines of strings, bytes and enums.
@NullMarked
package io.coppice.postgres.function.text;

import org.jspecify.annotations.NullMarked;
