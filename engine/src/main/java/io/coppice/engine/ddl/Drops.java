package io.coppice.engine.ddl;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.User;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.history.DroppedTables;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Dropped;
import io.coppice.storage.table.RowTimes;
import io.coppice.storage.table.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// Drops tables so that they can come back: UNDROP does that, and PURGE ends it.
///
/// Grants and row policies belong to names, so they hold again for a table that is back. It does
/// not come back without a policy that it had.
final class Drops {
    private static final Duration LONGEST_DELAY = Duration.ofDays(36_500);

    private Drops() {}

    /// Stages the end of some tables.
    ///
    /// @param purges whether it is for good
    static void stage(
            List<TableDefinition> tables,
            boolean purges,
            boolean withDatabase,
            StatementContext context) {
        Instant now = Instant.now();
        Duration delay =
                Collections.min(
                        List.of(
                                context.settings().duration(KnownSettings.DROP_DELAY),
                                LONGEST_DELAY));
        for (TableDefinition table : tables) {
            TableStatements.awaitCapture(table, context);
            Instant until = now.plus(Collections.max(List.of(delay, table.retention())));
            if (purges || delay.isZero() || !isKept(table)) {
                context.transaction().stage(new Change.DropTable(table.id()));
                continue;
            }
            List<String> policies = policies(table.database(), table.name(), context);
            if (!policies.isEmpty()) {
                context.transaction()
                        .stage(
                                new Change.AlterTable(
                                        table, Declarations.withPolicies(table, policies)));
            }
            context.transaction()
                    .stage(
                            new Change.SetAside(
                                    table.id(),
                                    RowTimes.of(now),
                                    RowTimes.of(until),
                                    withDatabase));
        }
        context.writes().afterCommit(() -> makeRoom(tables, context));
        context.writes().afterCommit(context.services().detached()::tidy);
    }

    /// On a full disk, a drop must have freed its files when it returns.
    private static void makeRoom(List<TableDefinition> tables, StatementContext context) {
        try (Transaction transaction = context.services().store().begin()) {
            List<Dropped> gone = DroppedTables.giveUp(transaction, Instant.now());
            transaction.commit();
            tables.stream()
                    .filter(table ->
                            gone.stream().anyMatch(each -> each.table().id() == table.id()))
                    .forEach(table ->
                            context.notice(
                                    "Room is short, so "
                                            + table.qualifiedName()
                                            + " is not kept for UNDROP"));
        }
    }

    /// The row policies that are on a table's name.
    private static List<String> policies(String database, String name, StatementContext context) {
        return context.services().users().policies().stream()
                .filter(policy -> policy.isOn(database, name))
                .map(policy -> Quoting.string(policy.name()))
                .toList();
    }

    /// What only follows other tables would come back out of date. A replica has left its peers.
    private static boolean isKept(TableDefinition table) {
        return !Catalog.isTemporary(table.database())
                && !table.isReplicated()
                && Declarations.dictionary(table) == null
                && (Declarations.engine(table).equals("View") || !Declarations.isView(table));
    }

    static void undrop(Statement.UndropTable undrop, StatementContext context) {
        Dropped dropped = named(undrop.name(), undrop.uuid(), context).getLast();
        TableName name = undrop.as() == null ? undrop.name() : undrop.as();
        String database = context.catalog().databaseFor(name);
        if (context.catalog().findDatabase(database).isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_DATABASE,
                    "The database "
                            + database
                            + " does not exist. Use UNDROP DATABASE, or create it first");
        }
        bringBack(
                dropped,
                context.catalog().writableDatabase(database),
                Catalog.checkedName(name.name()),
                context);
        context.commit();
    }

    /// Brings back the tables that went with the database's last drop.
    static void undropDatabase(Statement.UndropDatabase undrop, StatementContext context) {
        List<Dropped> tables =
                inDatabase(undrop.name(), context).stream().filter(Dropped::withDatabase).toList();
        if (tables.isEmpty()) {
            throw notKept(
                    ErrorCode.UNKNOWN_DATABASE,
                    "table that went with the database " + undrop.name());
        }
        if (!context.catalog().snapshot().databases().contains(undrop.name())) {
            context.transaction().stage(new Change.CreateDatabase(undrop.name()));
        }
        for (Dropped dropped : tables) {
            if (dropped.time() == tables.getLast().time()) {
                bringBack(dropped, undrop.name(), dropped.table().definition().name(), context);
            }
        }
        context.commit();
    }

    private static void bringBack(
            Dropped dropped, String database, String name, StatementContext context) {
        TableDefinition table = context.readable(dropped.table()).definition();
        if (Catalog.isTemporary(database)) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED, "A table cannot come back as a temporary one");
        }
        if (context.catalog().snapshot().table(database, name) != null) {
            throw new CoppiceException(
                    ErrorCode.TABLE_ALREADY_EXISTS,
                    "The name "
                            + database
                            + "."
                            + name
                            + " is taken. Rename the table that has it, or write UNDROP TABLE "
                            + table.qualifiedName()
                            + " AS another name");
        }
        for (String policy : Declarations.policies(table)) {
            if (!policies(database, name, context).contains(policy)) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        table.qualifiedName()
                                + " had the row policy "
                                + policy
                                + ", without which more of its rows might show. First create an empty table "
                                + database
                                + "."
                                + name
                                + " with a policy of that name, and drop it with SYNC");
            }
        }
        table = Declarations.withPolicies(table, List.of());
        if (Declarations.feed(table) != null) {
            context.notice(
                    table.qualifiedName()
                            + " was a materialized view. It is back as a table, which nothing feeds");
            table = table.withProperties(Declarations.ofTable(Declarations.syntax(table)));
        }
        // These act with rights that are not their reader's, so this takes what creating them does.
        String definer = Declarations.definer(table);
        if (definer != null) {
            User _ = context.definerNamed(definer);
        }
        if (Sharding.isOf(table)) {
            context.rights().requireAdmin();
        }
        context.transaction().stage(new Change.Undrop(table.named(database, name)));
    }

    static void purge(Statement.PurgeTable purge, StatementContext context) {
        purge(named(purge.name(), purge.uuid(), context), context);
    }

    static void purgeDatabase(Statement.PurgeDatabase purge, StatementContext context) {
        purge(inDatabase(purge.name(), context), context);
    }

    private static void purge(List<Dropped> tables, StatementContext context) {
        tables.forEach(each ->
                context.transaction().stage(new Change.Purge(context.readable(each.table()).id())));
        context.writes().afterCommit(context.services().detached()::tidy);
        context.commit();
    }

    private static List<Dropped> inDatabase(String database, StatementContext context) {
        return context.catalog().snapshot().dropped().stream()
                .filter(each -> each.table().definition().database().equals(database))
                .toList();
    }

    /// The dropped tables of just this name, from the oldest. There is at least one.
    private static List<Dropped> named(
            TableName name, @Nullable String uuid, StatementContext context) {
        String written = context.catalog().databaseFor(name);
        String database = context.catalog().findDatabase(written).orElse(written);
        List<Dropped> found =
                inDatabase(database, context).stream()
                        .filter(each -> each.table().definition().name().equals(name.name()))
                        .filter(each ->
                                uuid == null
                                        || new UUID(0, each.table().id())
                                                .toString()
                                                .equalsIgnoreCase(uuid))
                        .toList();
        if (found.isEmpty()) {
            throw notKept(
                    ErrorCode.UNKNOWN_TABLE,
                    "dropped table "
                            + database
                            + "."
                            + name.name()
                            + (uuid == null ? "" : " with the UUID " + uuid));
        }
        return found;
    }

    private static CoppiceException notKept(ErrorCode code, String what) {
        return new CoppiceException(
                code,
                "No "
                        + what
                        + " is kept. system.dropped_tables lists those that are. Replicated, captured and temporary tables never are, nor what was dropped with SYNC");
    }
}
