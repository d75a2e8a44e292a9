/// BACKUP, RESTORE and CHECK BACKUP.
@NullMarked
package io.coppice.engine.backup;

import org.jspecify.annotations.NullMarked;
