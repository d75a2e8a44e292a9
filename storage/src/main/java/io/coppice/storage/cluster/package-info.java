/// Key ranges of parts, their overlap, and Hilbert curves.
@NullMarked
package io.coppice.storage.cluster;

import org.jspecify.annotations.NullMarked;
