package io.coppice.engine.ddl;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.statement.ExternalTables;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/// DROP, TRUNCATE and RENAME TABLE. None opens a part, so they work on a damaged table.
final class TableStatements {
    private TableStatements() {}

    static void drop(Statement.DropTable drop, StatementContext context) {
        for (TableName name : drop.names()) {
            if (!drop.ifExists() || exists(name, context)) {
                TableDefinition table =
                        context.changeable(context.catalog().tableOrView(name)).definition();
                if (drop.viewsOnly()
                        && !Declarations.isView(table)
                        && Declarations.feed(table) == null) {
                    throw name.position()
                            .error(
                                    ErrorCode.INCORRECT_QUERY,
                                    table.qualifiedName() + " is not a view. Use DROP TABLE.");
                }
                Drops.stage(List.of(table), drop.purges(), false, context);
            }
        }
        context.writes().afterCommit(context.services().detached()::tidy);
        context.writes()
                .afterCommit(() ->
                        context.services()
                                .dictionaries()
                                .forgetDropped(context.services().store().peek()));
        context.commit();
    }

    static void truncate(Statement.TruncateTable truncate, StatementContext context) {
        ExternalTables.refuse(truncate, truncate.name(), context);
        if (!truncate.ifExists() || exists(truncate.name(), context)) {
            long id = context.lock(truncate.name(), _ -> TableLock.MUTATION).id();
            context.transaction().stage(new Change.TruncateTable(id));
            context.commit();
        }
    }

    /// Each renaming sees those before it, and all are one commit, so two tables can swap names.
    static void rename(Statement.RenameTable rename, StatementContext context) {
        for (Statement.Renaming renaming : rename.renamings()) {
            Catalog catalog = context.catalog();
            TableDefinition before =
                    context.changeable(catalog.tableOrView(renaming.from())).definition();
            awaitCapture(before, context);
            String database = catalog.writableDatabase(catalog.databaseFor(renaming.to()));
            context.transaction()
                    .stage(
                            new Change.AlterTable(
                                    before,
                                    new TableDefinition(
                                            before.id(),
                                            database,
                                            Catalog.checkedName(renaming.to().name()),
                                            before.schema(),
                                            before.properties())));
        }
        context.commit();
    }

    static void exchange(Statement.ExchangeTables exchange, StatementContext context) {
        TableDefinition first =
                context.changeable(context.catalog().tableOrView(exchange.first())).definition();
        TableDefinition second =
                context.changeable(context.catalog().tableOrView(exchange.second())).definition();
        if (first.id() != second.id()) {
            TableDefinition aside = first.named(first.database(), UUID.randomUUID().toString());
            context.transaction().stage(new Change.AlterTable(first, aside));
            context.transaction()
                    .stage(
                            new Change.AlterTable(
                                    second, second.named(first.database(), first.name())));
            context.transaction()
                    .stage(
                            new Change.AlterTable(
                                    aside, first.named(second.database(), second.name())));
        }
        context.commit();
    }

    /// A detached table keeps its name and its rows, also over a restart, and no statement sees it.
    static void setDetached(Statement.SetDetached change, StatementContext context) {
        Catalog catalog = context.catalog();
        if (change.lenient() && catalog.find(change.name()).isPresent() != change.detached()) {
            return;
        }
        TableDefinition table =
                context.changeable(
                                change.detached()
                                        ? catalog.tableOrView(change.name())
                                        : catalog.findEvenDetached(change.name())
                                                .orElseGet(
                                                        () -> catalog.tableOrView(change.name())))
                        .definition();
        if (!change.detached() && !Declarations.isDetached(table)) {
            throw new CoppiceException(
                    ErrorCode.TABLE_ALREADY_EXISTS,
                    "The table " + table.qualifiedName() + " is attached already");
        }
        if (table.isReplicated()) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "A replicated table cannot be detached, since the other replicas count on it");
        }
        context.transaction()
                .stage(
                        new Change.AlterTable(
                                table, Declarations.detached(table, change.detached())));
        context.commit();
    }

    /// Keeps a change of a rollup from failing the commit of the capture that maintains it.
    static void awaitCapture(TableDefinition table, StatementContext context) {
        if (Declarations.isRollup(table)) {
            TableVersion _ =
                    context.writes()
                            .lock(context.transaction().table(table.id()), Set.of(TableLock.MARK));
        }
    }

    private static boolean exists(TableName name, StatementContext context) {
        return context.catalog().isSystem(name) || context.catalog().find(name).isPresent();
    }
}
