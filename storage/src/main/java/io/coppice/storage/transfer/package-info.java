/// Parts and tables on their way out of a data directory, or into one.
@NullMarked
package io.coppice.storage.transfer;

import org.jspecify.annotations.NullMarked;
