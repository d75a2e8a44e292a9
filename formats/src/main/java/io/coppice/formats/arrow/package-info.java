/// Arrow's stream and file formats. Arrow's own library reads and writes the metadata.
@NullMarked
package io.coppice.formats.arrow;

import org.jspecify.annotations.NullMarked;
