package io.coppice.engine.session;

import io.coppice.engine.history.QueryLog;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.engine.statement.FileAccess;
import io.coppice.engine.statement.Handlers;
import io.coppice.engine.statement.Services;
import io.coppice.engine.statement.SessionState;
import io.coppice.storage.file.LocalDisk;
import io.coppice.storage.merge.BackgroundMerges;
import io.coppice.storage.table.Store;
import java.nio.file.Path;

/// One open data directory.
///
/// ```java
/// try (Engine engine = Engine.open(directory)) {
///     Session session = engine.newSession(FileAccess.anywhere());
///     session.execute(Request.of(Script.of(text).next()), client);
/// }
/// ```
public final class Engine implements AutoCloseable {
    /// A process that ends soon does not wait for larger merges.
    private static final long SETTLED_BYTES = 64L << 20;

    private final Services services;
    private final Handlers handlers = new Handlers();

    private Engine(Store store) {
        services =
                new Services(
                        store,
                        Scheduler.forThisProcess(),
                        new BackgroundMerges(store),
                        new QueryLog());
    }

    /// Opens a directory, and creates it if it is missing.
    public static Engine open(Path directory) {
        return new Engine(Store.open(new LocalDisk(), directory));
    }

    /// Merges parts in the background from now on. A short-lived process calls [#settle()] instead.
    public void startMerges() {
        services.merges().start();
    }

    /// Runs the small merges that are due, on this thread.
    public void settle() {
        services.merges().settle(SETTLED_BYTES);
    }

    public Path directory() {
        return services.store().directory();
    }

    public Session newSession(FileAccess files) {
        return new Session(services, handlers, new SessionState(files));
    }

    /// Releases the directory. No statement may be running.
    @Override
    public void close() {
        services.merges().close();
        services.scheduler().close();
        services.store().close();
    }
}
