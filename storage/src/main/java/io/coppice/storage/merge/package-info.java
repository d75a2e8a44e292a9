/// Replacing parts by new ones: merges, deletes and added indexes.
@NullMarked
package io.coppice.storage.merge;

import org.jspecify.annotations.NullMarked;
