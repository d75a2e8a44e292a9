/// The commit log: the one file that says what a data directory holds.
@NullMarked
package io.coppice.storage.log;

import org.jspecify.annotations.NullMarked;
