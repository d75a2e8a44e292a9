package io.coppice.engine.backup;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.SavedAccounts;
import io.coppice.engine.access.SavedPolicies;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.ReplicaName;
import io.coppice.engine.ddl.DatabaseStatements;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.BackupItem;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.backup.Backup;
import io.coppice.storage.backup.TableRestore;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// One RESTORE. It is one commit, and replaces nothing.
public final class Restoration {
    private final StatementContext context;
    private final Backup backup;
    private final Catalog contents;
    private final List<Copy> copies = new ArrayList<>();

    /// What modules and the server restore once the tables are staged.
    private final List<Runnable> lastSteps = new ArrayList<>();

    private final List<SavedPolicies.Move> moves = new ArrayList<>();

    private record Copy(TableVersion table, TableDefinition as) {}

    private Restoration(StatementContext context, Backup backup) {
        this.context = context;
        this.backup = backup;
        contents = new Catalog(backup.contents(), context.catalog().current(), context.rights());
    }

    public static void run(Statement.Restore restore, StatementContext context) {
        context.refuseInBlock("RESTORE");
        try (Places places = new Places(context);
                Backup backup = places.read(restore.place(), restore.base())) {
            Restoration restoration = new Restoration(context, backup);
            restoration.stage(restore.items());
            restoration.commit(restore.items().stream().anyMatch(BackupItem.All.class::isInstance));
        }
        Backups.answer(restore.place(), "RESTORED", context);
    }

    /// All names are checked before the first part is fetched.
    private void stage(List<BackupItem> items) {
        for (BackupItem item : items) {
            switch (item) {
                case BackupItem.All all -> {
                    Backups.databasesOf(all, contents).forEach(name -> planDatabase(name, name));
                    lastSteps.add(() -> ServerObjects.restore(backup.contents(), context));
                }
                case BackupItem.Database(String name, String as) -> {
                    String from = contents.writableDatabase(name);
                    planDatabase(from, as.equals(name) ? from : as);
                }
                case BackupItem.Table named -> {
                    TableVersion table = contents.tableOrView(named.name());
                    TableDefinition old = table.definition();
                    TableDefinition as =
                            named.as().equals(named.name())
                                    ? old
                                    : old.named(
                                            named.as().databaseOr(contents.current()),
                                            Catalog.checkedName(named.as().name()));
                    long _ = planTable(table, as);
                    moves.add(
                            new SavedPolicies.Move(
                                    old.database(), old.name(), as.database(), as.name()));
                }
            }
        }
        TableRestore restore =
                new TableRestore(
                        context.writes().work(), backup, context.services().upkeep().moves());
        copies.forEach(copy -> restore.stage(copy.table, copy.as));
        lastSteps.forEach(Runnable::run);
    }

    /// The policies must hold before any row can be seen, so the users' file comes first. If the
    /// process dies in between, the same statement finds all that as it would have made it.
    private void commit(boolean all) {
        Map<String, String> state = backup.contents().state();
        SavedAccounts saved = SavedAccounts.parse(state.getOrDefault(Backups.ACCOUNTS, ""));
        List<SavedAccounts.Move> databases =
                moves.stream()
                        .filter(move -> move.fromTable() == null)
                        .map(move -> new SavedAccounts.Move(move.fromDatabase(), move.toDatabase()))
                        .toList();
        List<String> notices = new ArrayList<>();
        context.services()
                .users()
                .changeBefore(
                        accounts -> {
                            notices.addAll(
                                    (all ? saved : saved.concerning(databases))
                                            .addUsersTo(accounts));
                            if (all) {
                                saved.addPoliciesTo(accounts);
                            }
                            SavedPolicies.restore(
                                    state.getOrDefault(Backups.POLICIES, ""), moves, accounts);
                        },
                        context::commit);
        notices.forEach(context::notice);
    }

    private void planDatabase(String from, String to) {
        ensureDatabase(to);
        moves.add(new SavedPolicies.Move(from, null, to, null));
        Map<Long, Long> ids = new HashMap<>();
        for (TableVersion table : contents.snapshot().tables(from)) {
            ids.put(table.id(), planTable(table, Declarations.moved(table.definition(), to)));
        }
        Backups.participants(context)
                .forEach(participant ->
                        lastSteps.add(() ->
                                participant.restore(backup.contents(), from, to, ids, context)));
    }

    /// Gives the id that the table will have.
    private long planTable(TableVersion table, TableDefinition as) {
        ensureDatabase(as.database());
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
        long id = context.services().store().newId();
        copies.add(
                new Copy(
                        table,
                        new TableDefinition(
                                id,
                                as.database(),
                                as.name(),
                                as.schema(),
                                as.isReplicated()
                                        ? Declarations.redefined(
                                                as,
                                                ReplicaName.removedFrom(Declarations.syntax(as)))
                                        : as.properties())));
        return id;
    }

    private void ensureDatabase(String name) {
        if (!context.catalog().snapshot().databases().contains(name)) {
            context.transaction()
                    .stage(new Change.CreateDatabase(DatabaseStatements.newName(name)));
        }
    }
}
