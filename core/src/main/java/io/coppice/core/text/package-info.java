/// Values to and from text, over byte ranges, with no allocation per value.
@NullMarked
package io.coppice.core.text;

import org.jspecify.annotations.NullMarked;
