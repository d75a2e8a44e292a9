package io.coppice.engine.ddl;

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
                context.transaction().stage(new Change.DropTable(table.id()));
            }
        }
        context.writes().afterCommit(context.services().detached()::tidy);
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

    private static boolean exists(TableName name, StatementContext context) {
        return context.catalog().isSystem(name) || context.catalog().find(name).isPresent();
    }
}
