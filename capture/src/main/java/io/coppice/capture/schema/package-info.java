/// Learns of DDL on the source, and tells what it means for the rows that are here.
@NullMarked
package io.coppice.capture.schema;

import org.jspecify.annotations.NullMarked;
