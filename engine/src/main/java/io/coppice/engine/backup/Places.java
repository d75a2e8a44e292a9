package io.coppice.engine.backup;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.backup.Backup;
import io.coppice.storage.backup.BackupPlace;
import io.coppice.storage.backup.FolderPlace;
import io.coppice.storage.table.Store;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Opens the places that one statement names, and those of their bases, as far as its user may.
final class Places implements AutoCloseable {
    private final StatementContext context;
    private final Store store;
    private final Path root;
    private final List<BackupPlace> opened = new ArrayList<>();

    Places(StatementContext context) {
        this.context = context;
        store = context.services().store();
        root = store.directory().toAbsolutePath().normalize().resolve("backups");
    }

    /// What a statement's answer calls a place.
    static String name(Statement.Place place) {
        return place.arguments().getLast();
    }

    /// @param movedBase where its base lies, if not where the backup says
    Backup read(Statement.Place place, Statement.@Nullable Place movedBase) {
        BackupPlace first = open(place);
        BackupPlace base = movedBase == null ? null : open(movedBase);
        return new Backup(
                store,
                first,
                (later, reference) ->
                        base != null && later.equals(first) ? base : follow(later, reference),
                context.query()::checkAlive);
    }

    BackupPlace open(Statement.Place place) {
        List<String> arguments = place.arguments();
        boolean known =
                arguments.size() == 1
                        ? place.kind().equalsIgnoreCase("File")
                        : arguments.size() == 2
                                && place.kind().equalsIgnoreCase("Disk")
                                && arguments.getFirst().equals("backups");
        if (!known || name(place).matches("(?i).*\\.(zip|tar|tgz|tar\\.\\w+)")) {
            throw place.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "A backup is a folder. Write File('folder') or Disk('backups', 'folder').");
        }
        return folder(root, name(place));
    }

    private BackupPlace follow(BackupPlace later, String reference) {
        return folder(
                later instanceof FolderPlace beside ? beside.folder().resolve("..") : root,
                reference);
    }

    /// On a server, every folder must lie in the data directory's `backups`.
    private BackupPlace folder(Path from, String path) {
        try {
            Path folder = from.resolve(path).normalize();
            if (folder.equals(root)
                    || (!context.files().reachesAnywhere() && !root.equals(folder.getParent()))) {
                throw new CoppiceException(
                        ErrorCode.DATABASE_ACCESS_DENIED,
                        "A server's backup is a folder directly inside "
                                + root
                                + ". Give just its name.");
            }
            opened.add(new FolderPlace(store.disk(), folder));
            return opened.getLast();
        } catch (InvalidPathException invalid) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "That is not a path: " + invalid.getReason() + ".",
                    invalid);
        }
    }

    @Override
    public void close() {
        opened.forEach(BackupPlace::close);
    }
}
