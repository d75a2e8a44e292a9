/// Where a table's files lie, and which of them its metadata may name.
@NullMarked
package io.coppice.lake.folder;

import org.jspecify.annotations.NullMarked;
