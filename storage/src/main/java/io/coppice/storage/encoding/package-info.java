/// Vectors as compact bytes, which filters can test without decoding.
@NullMarked
package io.coppice.storage.encoding;

import org.jspecify.annotations.NullMarked;
