/// The disks in buckets: their file, and the statements about them.
@NullMarked
package io.coppice.engine.disk;

import org.jspecify.annotations.NullMarked;
