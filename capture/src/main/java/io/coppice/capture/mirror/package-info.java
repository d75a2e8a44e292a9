/// The stored tables of current rows and of ended versions, and how changes reach them.
@NullMarked
package io.coppice.capture.mirror;

import org.jspecify.annotations.NullMarked;
