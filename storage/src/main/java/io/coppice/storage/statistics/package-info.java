/// What is known about every column of every zone.
@NullMarked
package io.coppice.storage.statistics;

import org.jspecify.annotations.NullMarked;
