/// The past of tables: reading it, keeping it small, and giving up dropped tables.
@NullMarked
package io.coppice.storage.history;

import org.jspecify.annotations.NullMarked;
