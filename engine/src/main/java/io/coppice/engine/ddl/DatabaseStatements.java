package io.coppice.engine.ddl;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.spi.DatabaseProvider;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Names;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.util.List;

/// CREATE, DROP, TRUNCATE and RENAME DATABASE.
public final class DatabaseStatements {
    private static final List<String> ENGINES = List.of("Atomic", "Ordinary");

    private DatabaseStatements() {}

    static void create(Statement.CreateDatabase create, StatementContext context) {
        var engine = create.engine();
        for (DatabaseProvider provider : context.services().extensions().databaseProviders()) {
            if (engine != null && engine.name().equalsIgnoreCase(provider.engine())) {
                provider.create(create, context);
                return;
            }
        }
        if (engine != null
                && (Names.match(engine.name(), ENGINES).isEmpty()
                        || !engine.arguments().isEmpty()
                        || !create.settings().isEmpty())) {
            throw engine.position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "The database engine "
                                    + engine.name()
                                    + " is not supported. Leave ENGINE out.");
        }
        if (isOwnPublic(create.name(), context)) {
            if (create.ifNotExists()) {
                return;
            }
            throw new CoppiceException(
                    ErrorCode.DATABASE_ALREADY_EXISTS,
                    "The schema public exists already: it is the current database");
        }
        if (create.ifNotExists() && context.catalog().databases().contains(create.name())) {
            return;
        }
        context.transaction().stage(new Change.CreateDatabase(newName(create.name())));
        context.writes().commitCreation(create.ifNotExists());
    }

    /// Dropping `default` leaves it empty.
    static void drop(Statement.DropDatabase drop, StatementContext context) {
        if (isOwnPublic(drop.name(), context)) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "The schema public is the current database. To drop all its tables, use TRUNCATE DATABASE "
                            + Quoting.name(context.catalog().current()));
        }
        if (drop.ifExists() && context.catalog().findDatabase(drop.name()).isEmpty()) {
            return;
        }
        String name = context.catalog().writableDatabase(drop.name());
        if (drop.onlyEmpty() && !context.catalog().snapshot().tables(name).isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The schema " + name + " is not empty. To drop all that it holds, add CASCADE");
        }
        for (DatabaseProvider provider : context.services().extensions().databaseProviders()) {
            if (provider.owns(name, context.catalog().snapshot())) {
                provider.drop(name, context);
                return;
            }
        }
        stageDrop(name, drop.purges(), context);
        if (name.equals(Store.DEFAULT_DATABASE)) {
            context.transaction().stage(new Change.CreateDatabase(name));
        }
        context.commit();
    }

    private static boolean isOwnPublic(String name, StatementContext context) {
        return name.equals(Catalog.PUBLIC)
                && context.settings().dialect().isStandard()
                && !context.catalog().snapshot().databases().contains(name);
    }

    /// Drops the tables, and keeps the database.
    static void truncate(Statement.TruncateDatabase truncate, StatementContext context) {
        if (truncate.ifExists() && context.catalog().findDatabase(truncate.name()).isEmpty()) {
            return;
        }
        String name = context.catalog().writableDatabase(truncate.name());
        stageDrop(name, truncate.purges(), context);
        context.transaction().stage(new Change.CreateDatabase(name));
        context.commit();
    }

    private static void stageDrop(String name, boolean purges, StatementContext context) {
        Drops.stage(
                context.catalog().snapshot().tables(name).stream()
                        .map(table -> context.changeable(table).definition())
                        .toList(),
                purges,
                true,
                context);
        context.transaction().stage(new Change.DropDatabase(name));
        context.writes().afterCommit(context.services().detached()::tidy);
    }

    static void rename(Statement.RenameDatabase rename, StatementContext context) {
        Catalog catalog = context.catalog();
        String from = catalog.writableDatabase(rename.from());
        if (from.equals(Store.DEFAULT_DATABASE)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The database default always exists, and cannot be renamed. Rename its tables");
        }
        Transaction transaction = context.transaction();
        transaction.stage(new Change.CreateDatabase(newName(rename.to())));
        for (TableVersion table : catalog.snapshot().tables(from)) {
            transaction.stage(
                    new Change.AlterTable(
                            context.changeable(table).definition(),
                            Declarations.moved(table.definition(), rename.to())));
        }
        transaction.stage(new Change.DropEmptyDatabase(from));
        context.commit();
    }

    public static String newName(String name) {
        if (Catalog.isTemporary(name)) {
            throw new CoppiceException(
                    ErrorCode.DATABASE_ALREADY_EXISTS,
                    "The name " + name + " is reserved for temporary tables");
        }
        if (name.equalsIgnoreCase(Catalog.SYSTEM)) {
            throw new CoppiceException(
                    ErrorCode.DATABASE_ALREADY_EXISTS,
                    "The name system is reserved for the system tables");
        }
        return Catalog.checkedName(name);
    }
}
