package io.coppice.engine.session;

import io.coppice.core.error.CoppiceException;
import io.coppice.engine.catalog.Catalog;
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
}
