/// The part file: immutable rows of one partition, sorted, with their statistics.
@NullMarked
package io.coppice.storage.part;

import org.jspecify.annotations.NullMarked;
