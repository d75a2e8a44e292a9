/// A handler for each statement, and what handlers work with.
@NullMarked
package io.coppice.engine.statement;

import org.jspecify.annotations.NullMarked;
