/// The tables of the database `system`.
@NullMarked
package io.coppice.engine.system;

import org.jspecify.annotations.NullMarked;
