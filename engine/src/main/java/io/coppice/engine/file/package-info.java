/// Files as a table: which files a path means, their columns, and the scan that skips folders and
/// row groups.
@NullMarked
package io.coppice.engine.file;

import org.jspecify.annotations.NullMarked;
