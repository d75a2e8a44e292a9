package io.coppice.embedded;

import io.coppice.capture.statement.CaptureExtension;
import io.coppice.core.simd.KernelChoice;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.engine.session.Engine;
import io.coppice.engine.spi.FileAccess;
import io.coppice.lake.LakeExtension;
import io.coppice.postgres.PostgresExtension;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;

/// A data directory, open in this process. One process may hold a directory at a time. Many threads
/// may use it, each through a [Session] of its own.
///
/// ```java
/// try (Database database = Database.open(Path.of("db")); Session session = database.newSession()) {
///     session.execute("CREATE TABLE t (n UInt32) ORDER BY n");
/// }
/// ```
public final class Database implements AutoCloseable {
    private static final AtomicBoolean ADVISED = new AtomicBoolean();

    private final Engine engine;
    private final Set<Session> sessions = new HashSet<>();
    private final ExecutorService threads =
            Executors.newCachedThreadPool(
                    Thread.ofPlatform()
                            .daemon()
                            .stackSize(Scheduler.STACK_BYTES)
                            .name("coppice-statement-", 1)
                            .factory());
    private boolean closed;

    private Database(Engine engine) {
        this.engine = engine;
    }

    /// Opens a directory, and creates it if it is missing. Merges and captures run in the
    /// background until it is closed.
    public static Database open(Path directory) {
        Engine engine = DatabaseException.translating(() -> Engine.open(directory));
        engine.extend(new PostgresExtension());
        engine.extend(new LakeExtension());
        engine.extend(new CaptureExtension(engine.services()));
        engine.startMerges();
        if (ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent()) {
            KernelChoice.warmUpInBackground();
        } else if (!ADVISED.getAndSet(true)) {
            System.getLogger(Database.class.getName())
                    .log(
                            System.Logger.Level.INFO,
                            "Coppice scans faster if Java is started with --add-modules jdk.incubator.vector");
        }
        return new Database(engine);
    }

    /// Starts a session, with the default database and settings.
    public synchronized Session newSession() {
        if (closed) {
            throw new IllegalStateException("The database is closed");
        }
        Session session =
                new Session(engine.newSession(FileAccess.anywhere()), threads, this::forget);
        sessions.add(session);
        return session;
    }

    private synchronized void forget(Session session) {
        sessions.remove(session);
    }

    /// Cancels what is running, closes all sessions, and releases the directory.
    @Override
    public void close() {
        List<Session> open;
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            open = List.copyOf(sessions);
        }
        open.forEach(Session::close);
        threads.shutdown();
        engine.close();
    }
}
