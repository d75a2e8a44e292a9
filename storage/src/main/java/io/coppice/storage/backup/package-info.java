/// Backups: writing them, whole or on top of a base, checking them, and restoring their tables.
@NullMarked
package io.coppice.storage.backup;

import org.jspecify.annotations.NullMarked;
