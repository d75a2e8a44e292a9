/// Changes of rows in memory, as the source's text, and the log's rows that are made of them.
@NullMarked
package io.coppice.capture.change;

import org.jspecify.annotations.NullMarked;
