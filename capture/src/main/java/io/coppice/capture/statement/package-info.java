/// How SQL reaches captures: statements, system tables, and the tables' past.
@NullMarked
package io.coppice.capture.statement;

import org.jspecify.annotations.NullMarked;
