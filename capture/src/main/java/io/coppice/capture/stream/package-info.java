/// The replication stream, from the socket to whole transactions. Whatever the plugin, messages
/// have pgoutput's form.
@NullMarked
package io.coppice.capture.stream;

import org.jspecify.annotations.NullMarked;
