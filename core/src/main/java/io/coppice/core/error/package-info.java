/// Coded errors, as users and clients see them.
@NullMarked
package io.coppice.core.error;

import org.jspecify.annotations.NullMarked;
