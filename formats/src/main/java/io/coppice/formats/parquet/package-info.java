/// Parquet, read into vectors and written from them. Libraries parse the footer and the page
/// headers, and compress; the pages are coded here, a vector at a time.
@NullMarked
package io.coppice.formats.parquet;

import org.jspecify.annotations.NullMarked;
