/// Where bytes come from and go: files that are read in ranges or written whole, listings of them,
/// and a bounded cache.
@NullMarked
package io.coppice.io;

import org.jspecify.annotations.NullMarked;
