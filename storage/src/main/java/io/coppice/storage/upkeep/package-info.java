/// What keeps tables in shape in the background.
@NullMarked
package io.coppice.storage.upkeep;

import org.jspecify.annotations.NullMarked;
