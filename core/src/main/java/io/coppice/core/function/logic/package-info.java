/// Three-valued logic, NULL tests and conditionals.
@NullMarked
package io.coppice.core.function.logic;

import org.jspecify.annotations.NullMarked;
