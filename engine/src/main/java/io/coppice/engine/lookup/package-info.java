/// Rows that functions find by their key: those of dictionaries, and of tables with the engine
/// Join.
@NullMarked
package io.coppice.engine.lookup;

import org.jspecify.annotations.NullMarked;
