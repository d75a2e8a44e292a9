/// What a table is: its columns, keys and indexes, and how these are stored.
@NullMarked
package io.coppice.storage.schema;

import org.jspecify.annotations.NullMarked;
