/// Reads rows from text. One thread cuts the input into chunks of whole records, and any parses
/// them.
@NullMarked
package io.coppice.formats.input;

import org.jspecify.annotations.NullMarked;
