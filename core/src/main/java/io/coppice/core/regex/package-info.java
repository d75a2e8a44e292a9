/// Regular expressions in RE2's syntax, matched on UTF-8 bytes in time linear in the text.
@NullMarked
package io.coppice.core.regex;

import org.jspecify.annotations.NullMarked;
