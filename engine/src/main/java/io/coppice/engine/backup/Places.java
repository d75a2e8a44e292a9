package io.coppice.engine.backup;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.file.BucketCall;
import io.coppice.engine.statement.StatementContext;
import io.coppice.io.s3.S3Address;
import io.coppice.io.s3.S3Login;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.backup.Backup;
import io.coppice.storage.backup.BackupPlace;
import io.coppice.storage.backup.BucketPlace;
import io.coppice.storage.backup.FolderPlace;
import io.coppice.storage.table.Store;
import java.net.URI;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Opens the places that one statement names, and those of their bases, as far as its user may.
final class Places implements AutoCloseable {
    private final StatementContext context;
    private final Store store;
    private final Path root;
    private final List<BackupPlace> opened = new ArrayList<>();

    /// By endpoint, the first that the statement gives.
    private final Map<URI, S3Login> logins = new HashMap<>();

    Places(StatementContext context) {
        this.context = context;
        store = context.services().store();
        root = store.directory().toAbsolutePath().normalize().resolve("backups");
    }

    /// What a statement's answer calls a place.
    static String name(Statement.Place place) {
        return isBucket(place)
                ? S3Address.parse(place.arguments().getFirst()).toString()
                : place.arguments().getLast();
    }

    private static boolean isBucket(Statement.Place place) {
        return place.kind().equalsIgnoreCase("S3");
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
                switch (place.kind().toLowerCase(Locale.ROOT)) {
                    case "file" -> arguments.size() == 1;
                    case "disk" -> arguments.size() == 2 && arguments.getFirst().equals("backups");
                    case "s3" ->
                            Set.of(1, 3, 4).contains(arguments.size())
                                    && arguments.stream().noneMatch(String::isBlank);
                    default -> false;
                };
        if (!known || name(place).matches("(?i).*\\.(zip|tar|tgz|tar\\.\\w+)")) {
            throw place.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "A backup is a folder. Write File('folder'), Disk('backups', 'folder'), S3('url') or S3('url', 'key id', 'secret key').");
        }
        if (!isBucket(place)) {
            return folder(root, name(place));
        }
        S3Address address = S3Address.parse(arguments.getFirst());
        S3Login given = S3Login.of(arguments.subList(1, arguments.size()));
        S3Login login =
                arguments.size() > 1 ? given : logins.getOrDefault(address.endpoint(), given);
        logins.putIfAbsent(address.endpoint(), login);
        return bucket(address, login);
    }

    /// A backup says where its base lies, but only the statement says which servers are reached.
    private BackupPlace follow(BackupPlace later, String reference) {
        if (!reference.matches("(?s)https?://.*")) {
            return folder(
                    later instanceof FolderPlace beside ? beside.folder().resolve("..") : root,
                    reference);
        }
        S3Address address = S3Address.parse(reference);
        S3Login login = logins.get(address.endpoint());
        if (login == null) {
            throw new CoppiceException(
                    ErrorCode.NO_BASE_BACKUP,
                    "The backup "
                            + later
                            + " builds on "
                            + address
                            + ", whose server the statement does not name. Give it with SETTINGS base_backup = S3(...)");
        }
        return bucket(address, login);
    }

    private BackupPlace bucket(S3Address address, S3Login login) {
        BucketCall.checkRights(login, context.rights());
        opened.add(new BucketPlace(store, address, login, context.query()::checkAlive));
        return opened.getLast();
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
            opened.add(new FolderPlace(store.disk(), folder, context.query()::checkAlive));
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
