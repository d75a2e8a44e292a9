/// wal2json's output from a pipe, as rows of the log.
@NullMarked
package io.coppice.capture.pipe;

import org.jspecify.annotations.NullMarked;
