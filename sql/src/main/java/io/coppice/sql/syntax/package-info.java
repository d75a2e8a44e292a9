/// SQL as it was written: trees of records, and the printers that turn them back into text.
@NullMarked
package io.coppice.sql.syntax;

import org.jspecify.annotations.NullMarked;
