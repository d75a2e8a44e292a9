package io.coppice.engine.session;

import io.coppice.core.error.CoppiceException;
import io.coppice.engine.catalog.Catalog;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.Transaction;
import java.util.function.Predicate;

/// Drops the databases of temporary tables: a session's when it ends, and all that a crash has
/// left.
final class TemporaryDatabases {
    private TemporaryDatabases() {}

    /// A failure is only logged, since the next start tries again.
    static void drop(Store store, Predicate<String> chosen) {
        try (Transaction transaction = store.begin()) {
            transaction.snapshot().databases().stream()
                    .filter(Catalog::isTemporary)
                    .filter(chosen)
                    .forEach(name -> transaction.stage(new Change.DropDatabase(name)));
            transaction.commit();
        } catch (CoppiceException failure) {
            System.getLogger(TemporaryDatabases.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Cannot drop temporary tables yet: " + failure.getMessage());
        }
    }

    /// Whether a statement changes nothing but the session's temporary tables.
    static boolean isAllThatChanges(Statement statement, Catalog catalog) {
        Predicate<TableName> isTemporary =
                name ->
                        Catalog.TEMPORARY.equals(name.database())
                                || Catalog.isTemporary(catalog.databaseOf(name));
        return switch (statement) {
            case Statement.CreateTable create ->
                    Catalog.TEMPORARY.equals(create.name().database()) && isPlain(create);
            case Statement.InsertData insert -> isTemporary.test(insert.table());
            case Statement.InsertSelect insert -> isTemporary.test(insert.table());
            case Statement.DropTable drop -> drop.names().stream().allMatch(isTemporary);
            default -> false;
        };
    }

    /// Other engines pass their rows on to tables that last.
    private static boolean isPlain(Statement.CreateTable create) {
        TableSyntax.Engine engine = create.definition().engine();
        return create.asTable() == null && (engine == null || engine.name().equals("Memory"));
    }
}
