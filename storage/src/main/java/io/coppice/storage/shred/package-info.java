/// Takes JSON documents and maps apart by their paths, and puts them together again.
@NullMarked
package io.coppice.storage.shred;

import org.jspecify.annotations.NullMarked;
