/// The settings of a session or a statement, and the table of those that exist.
@NullMarked
package io.coppice.engine.settings;

import org.jspecify.annotations.NullMarked;
