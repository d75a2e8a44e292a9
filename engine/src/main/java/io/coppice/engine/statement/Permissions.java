package io.coppice.engine.statement;

import io.coppice.engine.access.Grant;
import io.coppice.engine.access.Rights;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Feed;
import io.coppice.engine.catalog.NamedTypes;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.BackupItem;
import io.coppice.sql.syntax.GrantScope;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import org.jspecify.annotations.Nullable;

/// The rights that each kind of statement needs. The switch has no default, so a new kind does not
/// compile until it is decided here.
///
/// What a statement reads is checked apart, as its names are bound: see `GuardedTables`. And its
/// [Catalog] shows no database or table on which the user holds nothing.
public final class Permissions {
    private final StatementContext context;
    private final Rights rights;

    private Permissions(StatementContext context, Rights rights) {
        this.context = context;
        this.rights = rights;
    }

    public static void check(Statement statement, StatementContext context) {
        Rights rights = context.rights();
        if (!rights.isAdmin()) {
            new Permissions(context, rights).check(statement);
        }
        PolicyRenames.check(statement, context);
    }

    private void check(Statement statement) {
        switch (statement) {
            case Statement.Use _,
                    Statement.SetSettings _,
                    Statement.SetRole _,
                    Statement.Begin _,
                    Statement.Commit _,
                    Statement.Rollback _,
                    Statement.Settled _,
                    Statement.FlushLogs _ -> {}
            // These reach only what binding, the catalog and the system tables let them see.
            case Statement.Select _,
                    Statement.Explain _,
                    Statement.Describe _,
                    Statement.ShowDatabases _,
                    Statement.ShowTables _,
                    Statement.ShowCreateTable _,
                    Statement.ShowCreateDatabase _,
                    Statement.ExistsTable _,
                    Statement.ExistsDatabase _,
                    Statement.ShowProcesses _,
                    Statement.KillQuery _,
                    Statement.ShowUsers _ -> {}
            // Its table is the value of an expression, so its handler asks for ADMIN.
            case Statement.CallProcedure _ -> {}
            // Each function asks for its own right.
            case Statement.InsertIntoFunction _ -> {}
            case Statement.CheckTable check -> onRows(Right.SELECT, check.table());
            case Statement.AdviseTable advise -> onRows(Right.SELECT, advise.table());
            case Statement.SyncCapture sync -> onDatabase(Right.SELECT, sync.name());
            case Statement.SyncReplica sync -> onRows(Right.SELECT, sync.table());
            case Statement.DropReplica drop -> onRows(Right.ADMIN, drop.table());
            case Statement.DropLostPartsOfReplica drop -> onRows(Right.ADMIN, drop.table());
            case Statement.InsertData insert -> onRows(Right.WRITE, insert.table());
            case Statement.InsertSelect insert when !insert.returning().isEmpty() ->
                    changesRows(insert.table());
            case Statement.InsertSelect insert -> onRows(Right.WRITE, insert.table());
            case Statement.Merge merge -> changesRows(merge.table());
            case Statement.Update update -> changesRows(update.table());
            case Statement.Delete delete -> changesRows(delete.table());
            case Statement.TruncateTable truncate -> changesRows(truncate.name());
            case Statement.AlterTable alter -> {
                if (alter.alterations().stream()
                        .allMatch(each ->
                                each instanceof Alteration.DeleteRows
                                        || each instanceof Alteration.UpdateRows)) {
                    changesRows(alter.table());
                } else {
                    onRows(Right.ADMIN, alter.table());
                }
            }
            case Statement.Optimize optimize -> onRows(Right.ADMIN, optimize.table());
            case Statement.SystemMerges merges -> administersRows(merges.table());
            case Statement.SystemMoves moves -> administersRows(moves.table());
            case Statement.CreateTable create
                    when Catalog.TEMPORARY.equals(create.name().database())
                            && context.catalog().findDatabase(Catalog.TEMPORARY).isEmpty() ->
                    onDatabase(Right.WRITE, context.catalog().current());
            case Statement.CreateTable create -> creates(create.name());
            case Statement.CloneTable clone
                    when Catalog.TEMPORARY.equals(clone.name().database())
                            && context.catalog().findDatabase(Catalog.TEMPORARY).isEmpty() ->
                    onDatabase(Right.WRITE, context.catalog().current());
            case Statement.CloneTable clone -> creates(clone.name());
            // Their handlers ask for each table's rows too.
            case Statement.UndropTable undrop -> {
                creates(undrop.name());
                creates(undrop.as() == null ? undrop.name() : undrop.as());
            }
            case Statement.PurgeTable purge -> creates(purge.name());
            case Statement.UndropDatabase undrop -> administersAll(undrop.name());
            case Statement.PurgeDatabase purge -> administersAll(purge.name());
            case Statement.CreateView create -> creates(create.name());
            case Statement.CreateDictionary create -> creates(create.name());
            case Statement.SetDetached change -> administers(change.name());
            case Statement.RefreshView refresh -> administers(refresh.name());
            case Statement.PauseView pause -> administers(pause.name());
            case Statement.ExchangeTables exchange -> {
                administers(exchange.first());
                administers(exchange.second());
            }
            case Statement.ReloadDictionary reload -> {
                if (reload.name() == null) {
                    rights.requireAdmin();
                } else {
                    administers(reload.name());
                }
            }
            // Functions and profiles are every user's.
            case Statement.CreateFunction _,
                    Statement.DropFunction _,
                    Statement.SetProfile _,
                    Statement.DropProfile _ ->
                    rights.requireAdmin();
            case Statement.CreateType create -> creates(create.name());
            case Statement.AddLabel add -> administers(NamedTypes.holderOf(add.type()));
            case Statement.DropType drop ->
                    drop.names().forEach(name -> administers(NamedTypes.holderOf(name)));
            case Statement.CreatePlainIndex create -> administers(create.table());
            case Statement.DropPlainIndex _ -> {}
            case Statement.CreateMaterializedView create -> {
                creates(create.name());
                if (create.target() != null) {
                    onRows(Right.WRITE, create.target());
                }
            }
            case Statement.DropTable drop -> drop.names().forEach(this::administers);
            case Statement.RenameTable rename ->
                    rename.renamings()
                            .forEach(renaming -> {
                                administers(renaming.from());
                                creates(renaming.to());
                            });
            // An engine with arguments reaches another server.
            case Statement.CreateDatabase create ->
                    rights.require(
                            Right.ADMIN,
                            create.engine() == null || create.engine().arguments().isEmpty()
                                    ? create.name()
                                    : null);
            case Statement.DropDatabase drop -> administersAll(drop.name());
            case Statement.TruncateDatabase truncate -> administersAll(truncate.name());
            case Statement.RenameDatabase rename -> {
                onDatabase(Right.ADMIN, rename.from());
                rights.require(Right.ADMIN, rename.to());
            }
            case Statement.Backup backup -> {
                if (backup.withSecrets()) {
                    rights.requireAdmin();
                }
                for (BackupItem item : backup.items()) {
                    switch (item) {
                        case BackupItem.All _ -> {
                            rights.requireAdmin();
                            context.catalog().databases().forEach(this::administersAll);
                        }
                        case BackupItem.Database database -> administersAll(database.name());
                        case BackupItem.Table table -> administers(table.name());
                    }
                }
            }
            case Statement.CheckCapture check -> administersAll(check.name());
            case Statement.Grant grant -> grantsOn(grant.scope());
            case Statement.Revoke revoke -> grantsOn(revoke.scope());
            case Statement.SetDefaultRoles set -> {
                if (!set.users().stream().map(context::userNamed).allMatch(rights::oversees)) {
                    rights.requireAdmin();
                }
            }
            case Statement.ShowGrants show -> {
                if (show.user() != null && !rights.seesHoldingsOf(context.userNamed(show.user()))) {
                    rights.requireAdmin();
                }
            }
            case Statement.AlterUser alter -> {
                if (!context.userNamed(alter.name()).equals(rights.user())
                        || !alter.options().isOnlyNewPassword()) {
                    rights.requireAdmin();
                }
            }
            // A backup may hold anyone's data, and captures and clusters connect to other machines.
            case Statement.Restore _,
                    Statement.CheckBackup _,
                    Statement.CreateCapture _,
                    Statement.AlterCapture _,
                    Statement.DropCapture _,
                    Statement.ForgetFilters _,
                    Statement.SetDisk _,
                    Statement.ClaimDisk _,
                    Statement.DropDisk _,
                    Statement.DropDiskCaches _,
                    Statement.CreateCluster _,
                    Statement.DropCluster _,
                    Statement.OnCluster _,
                    Statement.CreateUser _,
                    Statement.RenameRole _,
                    Statement.GrantRoles _,
                    Statement.SetRowPolicy _,
                    Statement.DropRowPolicy _,
                    Statement.DropUser _ ->
                    rights.requireAdmin();
        }
    }

    private void onDatabase(Right right, @Nullable String name) {
        rights.require(
                right, name == null ? null : context.catalog().findDatabase(name).orElse(name));
    }

    private void grantsOn(GrantScope scope) {
        if (scope.tables().isEmpty()) {
            onDatabase(Right.ADMIN, scope.database());
        }
        for (TableName table : scope.tables()) {
            onDatabase(
                    Right.ADMIN, context.catalog().databaseOf(context.environment().place(table)));
        }
    }

    private void administersAll(String name) {
        onDatabase(Right.ADMIN, name);
        rights.requireUnfiltered(context.catalog().findDatabase(name).orElse(name), null);
    }

    /// Without a table, those of all.
    private void administersRows(@Nullable TableName table) {
        if (table == null) {
            rights.requireAdmin();
        } else {
            onRows(Right.ADMIN, table);
        }
    }

    private void administers(TableName table) {
        onTable(Right.ADMIN, table);
    }

    /// All but inserting works on the whole table, and so is not for a user from whom rows are
    /// hidden.
    private void onTable(Right right, TableName name) {
        Catalog catalog = context.catalog();
        TableDefinition table =
                catalog.findEvenDetached(name).map(TableVersion::definition).orElse(null);
        String written = catalog.databaseOf(name);
        String database = catalog.findDatabase(written).orElse(written);
        if (right == Right.ADMIN) {
            rights.require(right, database);
        }
        if (table == null) {
            rights.require(new Grant(right, database, name.name(), null));
        } else if (right == Right.WRITE) {
            catalog.requireWrite(table);
        } else {
            rights.requireWhole(database, table.name());
        }
    }

    private void creates(TableName table) {
        onDatabase(Right.ADMIN, context.catalog().databaseFor(table));
    }

    /// A change of rows that are there tells what they hold, by its count or its errors.
    private void changesRows(TableName table) {
        onRows(Right.WRITE, table);
        onRows(Right.SELECT, table);
    }

    /// The rows of a materialized view with TO may lie in another database.
    private void onRows(Right right, TableName name) {
        Catalog catalog = context.catalog();
        onTable(right, name);
        catalog.find(name)
                .map(table -> Declarations.feed(table.definition()))
                .map(Feed::target)
                .ifPresent(target -> onTable(right, target));
    }

    /// For a statement that is only being described, and takes rows for this table.
    public static void checkInsert(TableName table, StatementContext context) {
        new Permissions(context, context.rights()).onRows(Right.WRITE, table);
    }
}
