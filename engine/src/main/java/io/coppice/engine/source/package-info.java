/// The tables that a plan can read: stored ones, and those made on the spot.
@NullMarked
package io.coppice.engine.source;

import org.jspecify.annotations.NullMarked;
