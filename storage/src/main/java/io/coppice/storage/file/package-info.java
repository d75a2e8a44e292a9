/// The one interface to the disk, and the bytes that all files are made of.
@NullMarked
package io.coppice.storage.file;

import org.jspecify.annotations.NullMarked;
