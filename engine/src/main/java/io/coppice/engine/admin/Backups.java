package io.coppice.engine.admin;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.ReplicaName;
import io.coppice.engine.ddl.DatabaseStatements;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.transfer.Backup;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;

/// BACKUP and RESTORE, of a database or a table.
final class Backups {
    private Backups() {}

    static void backup(Statement.Backup backup, StatementContext context) {
        context.refuseInBlock("BACKUP");
        Catalog catalog = context.catalog();
        String database =
                catalog.writableDatabase(
                        backup.table() == null
                                ? requireNonNull(backup.database())
                                : catalog.databaseOf(backup.table()));
        Path folder = folder(backup.place(), context);
        Backup.write(
                context.writes().work(),
                database,
                backup.table() == null
                        ? catalog.snapshot().tables(database)
                        : List.of(catalog.tableOrView(backup.table())),
                folder);
        context.results()
                .answerText(
                        List.of("id", "status"),
                        List.of(List.of(backup.place().arguments().getLast(), "BACKUP_CREATED")));
    }

    static void restoreDatabase(Statement.RestoreDatabase restore, StatementContext context) {
        restore(
                restore.place(),
                context,
                (backup, contents) -> {
                    String from = contents.writableDatabase(restore.database());
                    String to = restore.as().equals(restore.database()) ? from : restore.as();
                    for (TableVersion table : contents.snapshot().tables(from)) {
                        restoreTable(
                                backup, table, Declarations.moved(table.definition(), to), context);
                    }
                    ensureDatabase(to, context);
                });
    }

    static void restoreTable(Statement.RestoreTable restore, StatementContext context) {
        restore(
                restore.place(),
                context,
                (backup, contents) -> {
                    TableVersion table = contents.tableOrView(restore.table());
                    TableDefinition old = table.definition();
                    restoreTable(
                            backup,
                            table,
                            restore.as().equals(restore.table())
                                    ? old
                                    : new TableDefinition(
                                            old.id(),
                                            restore.as().databaseOr(contents.current()),
                                            Catalog.checkedName(restore.as().name()),
                                            old.schema(),
                                            old.properties()),
                            context);
                });
    }

    private static void restore(
            Statement.Place place, StatementContext context, BiConsumer<Backup, Catalog> action) {
        context.refuseInBlock("RESTORE");
        try (Backup backup =
                Backup.open(context.services().store().disk(), folder(place, context))) {
            action.accept(
                    backup,
                    new Catalog(backup.contents(), context.catalog().current(), context.rights()));
            context.commit();
        }
        context.results()
                .answerText(
                        List.of("id", "status"),
                        List.of(List.of(place.arguments().getLast(), "RESTORED")));
    }

    private static void restoreTable(
            Backup backup, TableVersion table, TableDefinition as, StatementContext context) {
        ensureDatabase(as.database(), context);
        if (context.catalog().snapshot().table(as.database(), as.name()) != null) {
            throw new CoppiceException(
                    ErrorCode.TABLE_ALREADY_EXISTS,
                    "The table "
                            + as.qualifiedName()
                            + " already exists, and RESTORE replaces nothing. Drop it, or restore under another name with AS");
        }
        if (as.isReplicated() && !context.settings().restoresAsPlain()) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "The table "
                            + as.qualifiedName()
                            + " is replicated, and a replica gets its rows from the others. To have the backup's rows in a plain table, set restore_replicated_as_plain = 1");
        }
        backup.restore(
                context.writes().work(),
                table,
                new TableDefinition(
                        context.services().store().newId(),
                        as.database(),
                        as.name(),
                        as.schema(),
                        as.isReplicated()
                                ? Declarations.redefined(
                                        as, ReplicaName.removedFrom(Declarations.syntax(as)))
                                : as.properties()));
    }

    private static void ensureDatabase(String name, StatementContext context) {
        if (!context.catalog().snapshot().databases().contains(name)) {
            context.transaction()
                    .stage(new Change.CreateDatabase(DatabaseStatements.newName(name)));
        }
    }

    /// A relative path lies in the data directory's `backups`. On a server, every path must.
    private static Path folder(Statement.Place place, StatementContext context) {
        List<String> arguments = place.arguments();
        boolean known =
                arguments.size() == 1
                        ? place.kind().equalsIgnoreCase("File")
                        : place.kind().equalsIgnoreCase("Disk")
                                && arguments.getFirst().equals("backups");
        if (!known || arguments.getLast().matches("(?i).*\\.(zip|tar|tgz|tar\\.\\w+)")) {
            throw place.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "A backup is a folder. Write File('folder') or Disk('backups', 'folder').");
        }
        Path root =
                context.services()
                        .store()
                        .directory()
                        .toAbsolutePath()
                        .normalize()
                        .resolve("backups");
        try {
            Path folder = root.resolve(arguments.getLast()).normalize();
            if (folder.equals(root)
                    || (!context.session().files().reachesAnywhere()
                            && !root.equals(folder.getParent()))) {
                throw place.position()
                        .error(
                                ErrorCode.DATABASE_ACCESS_DENIED,
                                "A server's backup is a folder directly inside "
                                        + root
                                        + ". Give just its name.");
            }
            return folder;
        } catch (InvalidPathException invalid) {
            throw place.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "That is not a path: " + invalid.getReason() + ".");
        }
    }
}
