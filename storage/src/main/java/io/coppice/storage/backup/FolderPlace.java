package io.coppice.storage.backup;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.file.Folders;
import io.coppice.storage.log.CommitLog;
import io.coppice.storage.part.PartEntry;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Journal;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// A backup in a folder, which is laid out as a data directory.
public final class FolderPlace implements BackupPlace {
    private final Disk disk;
    private final Folders folders;
    private final Path folder;
    private final Path parts;
    private final Runnable checkCancelled;
    private final Set<String> stored = new HashSet<>();
    private @Nullable Closeable lock;
    private boolean unfinished;

    public FolderPlace(Disk disk, Path folder, Runnable checkCancelled) {
        this.checkCancelled = checkCancelled;
        this.disk = disk;
        this.folder = folder;
        folders = new Folders(disk);
        parts = Journal.partsDirectory(folder);
    }

    public Path folder() {
        return folder;
    }

    @Override
    public void begin(boolean holdsSecrets) {
        folders.create(folder);
        checkUnused();
        try {
            lock = disk.tryLock(folder.resolve("lock"));
            if (lock == null) {
                throw new CoppiceException(
                        ErrorCode.BACKUP_ALREADY_EXISTS,
                        "Another backup is being written to " + folder);
            }
            checkUnused();
            if (holdsSecrets) {
                Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
            }
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(folder, failure);
        }
        folders.create(parts);
        unfinished = true;
    }

    private void checkUnused() {
        if (!Set.of("lock", "parts", CommitLog.FILE_NAME + ".new")
                .containsAll(folders.list(folder))) {
            throw BackupFiles.alreadyExists(this);
        }
    }

    @Override
    public void store(SavedPart part, Path file) {
        folders.copy(file, parts.resolve(part.fileName()), checkCancelled);
        stored.add(part.fileName());
    }

    @Override
    public void finish(List<Change> changes, long nextId) {
        for (String name : folders.list(parts)) {
            if (name.endsWith(PartEntry.SUFFIX) && !stored.contains(name)) {
                BackupFiles.delete(disk, parts.resolve(name));
            }
        }
        folders.sync(parts);
        BackupFiles.writeLog(disk, folder, changes, nextId);
        unfinished = false;
    }

    /// A backup that failed must neither pass for one, nor keep a full disk full.
    private void discard() throws IOException {
        disk.delete(folder.resolve(CommitLog.FILE_NAME));
        for (String name : disk.list(parts)) {
            if (name.endsWith(PartEntry.SUFFIX)) {
                disk.delete(parts.resolve(name));
            }
        }
    }

    @Override
    public Path logFolder() {
        if (!disk.exists(folder.resolve(CommitLog.FILE_NAME))) {
            throw BackupFiles.notFound(this);
        }
        return folder;
    }

    @Override
    public boolean holds(SavedPart part) {
        Path file = parts.resolve(part.fileName());
        try {
            return disk.exists(file) && disk.read(file, 0, 0, new byte[0]) == part.bytes();
        } catch (IOException failure) {
            throw FileErrors.cannotRead(file, failure);
        }
    }

    @Override
    public void fetch(SavedPart part, Path target) {
        folders.copy(parts.resolve(part.fileName()), target, checkCancelled);
    }

    /// A neighbour is named alone, so that the two can be moved together.
    @Override
    public String referenceFrom(BackupPlace other) {
        return other instanceof FolderPlace beside
                        && Objects.equals(beside.folder.getParent(), folder.getParent())
                ? String.valueOf(folder.getFileName())
                : folder.toString();
    }

    @Override
    public void close() {
        try (Closeable _ = lock) {
            if (unfinished) {
                discard();
            }
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(folder, failure);
        }
    }

    @Override
    public String toString() {
        return folder.toString();
    }
}
