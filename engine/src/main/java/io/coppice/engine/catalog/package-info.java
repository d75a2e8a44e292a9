/// Finds tables by name, and turns their SQL definitions into what storage keeps.
@NullMarked
package io.coppice.engine.catalog;

import org.jspecify.annotations.NullMarked;
