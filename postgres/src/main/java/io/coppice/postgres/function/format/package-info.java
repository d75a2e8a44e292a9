/// Times and numbers to and from text by a picture, as in `to_char`.
@NullMarked
package io.coppice.postgres.function.format;

import org.jspecify.annotations.NullMarked;
