/// A running capture: its threads, and the order in which changes, DDL and copies take effect.
@NullMarked
package io.coppice.capture.follow;

import org.jspecify.annotations.NullMarked;
