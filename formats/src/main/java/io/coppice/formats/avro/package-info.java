/// Avro's container files. Avro's own library parses schemas, and encodes values.
@NullMarked
package io.coppice.formats.avro;

import org.jspecify.annotations.NullMarked;
