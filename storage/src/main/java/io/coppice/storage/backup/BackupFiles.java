package io.coppice.storage.backup;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Journal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/// The steps on local files that all kinds of places share.
final class BackupFiles {

    private BackupFiles() {}

    static void writeLog(Disk disk, Path folder, List<Change> changes, long nextId) {
        try (Journal journal = new Journal(disk, folder)) {
            journal.nextId().set(nextId);
            journal.rewrite(changes);
        }
    }

    static void delete(Disk disk, Path file) {
        try {
            disk.delete(file);
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(file, failure);
        }
    }

    static CoppiceException alreadyExists(BackupPlace place) {
        return new CoppiceException(
                ErrorCode.BACKUP_ALREADY_EXISTS,
                place + " already exists, and a backup replaces nothing. Choose another name");
    }

    static CoppiceException notFound(BackupPlace place) {
        return new CoppiceException(
                ErrorCode.BACKUP_NOT_FOUND, "There is no finished backup in " + place);
    }
}
