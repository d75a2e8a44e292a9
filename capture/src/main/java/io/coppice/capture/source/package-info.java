/// The PostgreSQL server: connections, its catalog, and what a capture creates on it.
@NullMarked
package io.coppice.capture.source;

import org.jspecify.annotations.NullMarked;
