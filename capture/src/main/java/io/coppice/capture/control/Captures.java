package io.coppice.capture.control;

import io.coppice.capture.follow.Capture;
import io.coppice.capture.follow.CaptureHealth;
import io.coppice.capture.follow.Follower;
import io.coppice.capture.follow.TableEdits;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.Secrets;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.engine.spi.ViewUpkeep;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.Transaction;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/// The captures of one data directory, and their followers.
public final class Captures implements AutoCloseable {
    /// How long a query waits for the capture to reach its time.
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final long WAIT_NANOS = 5_000_000;

    private final Store store;
    private final Function<String, ViewUpkeep> views;
    private final Secrets secrets;
    private final Path spoolFolder;
    private final Map<String, Follower> followers = new ConcurrentHashMap<>();
    private final Map<String, ReentrantLock> locks = new ConcurrentHashMap<>();
    private final Map<String, CoppiceException> startFailures = new ConcurrentHashMap<>();
    private final Set<String> beingSetUp = ConcurrentHashMap.newKeySet();
    private volatile boolean started;
    private volatile boolean closed;

    public Captures(Store store, Function<String, ViewUpkeep> views) {
        this.views = views;
        this.store = store;
        Path folder = store.directory().resolve("captures");
        secrets = new Secrets(folder.resolve("secrets"));
        spoolFolder = folder;
    }

    public Store store() {
        return store;
    }

    public ViewUpkeep views(String name) {
        return views.apply(name);
    }

    Secrets secrets() {
        return secrets;
    }

    /// Runs all captures from now on. Until then, only one that is asked to catch up runs.
    public void start() {
        started = true;
        try (Transaction transaction = store.begin()) {
            CaptureState.all(transaction.snapshot())
                    .forEach(state -> changing(state.database(), () -> true));
        }
    }

    Optional<Definition> find(String name) {
        try (Transaction transaction = store.begin()) {
            return CaptureState.of(transaction.snapshot(), name).map(CaptureState::definition);
        }
    }

    /// The capture with its secrets.
    Capture open(String name) {
        Definition definition =
                find(name)
                        .filter(found -> found.mode() != Definition.Mode.DROPPED)
                        .orElseThrow(() ->
                                new CoppiceException(
                                        ErrorCode.UNKNOWN_DATABASE,
                                        "The capture " + name + " was dropped"));
        Secrets.Entry entry =
                secrets.read(definition.objectName())
                        .orElseThrow(() ->
                                new CoppiceException(
                                        ErrorCode.FILE_DOESNT_EXIST,
                                        "The capture's password is not in "
                                                + secrets.folder()
                                                + ". Give it with ALTER CAPTURE "
                                                + name
                                                + " SET CONNECTION"));
        return new Capture(
                store,
                name,
                definition,
                definition.url().withPassword(entry.password()),
                definition.footprint(entry.token()),
                spoolFolder,
                views(name));
    }

    public Optional<CaptureHealth> health(String name) {
        return Optional.ofNullable(followers.get(name)).map(Follower::health);
    }

    /// Why a capture could not be started.
    public Optional<CoppiceException> startFailure(String name) {
        return Optional.ofNullable(startFailures.get(name));
    }

    /// Whether the capture is being created. Until that ends it is stored as stopped, which is what
    /// a crash would leave.
    public boolean isBeingSetUp(String name) {
        return beingSetUp.contains(name);
    }

    /// As [#changing], for the work that creates a capture.
    <T> T settingUp(String name, Supplier<T> work) {
        return locked(
                name,
                () -> {
                    beingSetUp.add(name);
                    try {
                        return changing(name, work);
                    } finally {
                        beingSetUp.remove(name);
                    }
                });
    }

    /// Does some work while the capture's threads are stopped, and while no other such work runs.
    <T> T changing(String name, Supplier<T> work) {
        return locked(
                name,
                () -> {
                    Optional.ofNullable(followers.remove(name)).ifPresent(Follower::close);
                    startFailures.remove(name);
                    try {
                        admitDamage(name);
                        return work.get();
                    } finally {
                        try {
                            if (started
                                    && find(name)
                                            .filter(definition ->
                                                    definition.mode() != Definition.Mode.DROPPED)
                                            .isPresent()) {
                                Follower _ = follower(name);
                            }
                        } catch (CoppiceException failure) {
                            startFailures.put(name, failure);
                        }
                    }
                });
    }

    /// Brings the tables of all captures up to today's format. One that fails, as on a full disk,
    /// can still be read, and is tried again before its capture runs.
    public void migrate() {
        for (CaptureState state : CaptureState.all(store.peek())) {
            try {
                migrate(state.database());
            } catch (CoppiceException failure) {
                startFailures.put(state.database(), failure);
            }
        }
    }

    /// Each table is a commit of its own, so that only one lies on the disk twice.
    private void migrate(String name) {
        while (CaptureState.of(store.peek(), name).stream()
                .flatMap(state -> state.tables().stream())
                .anyMatch(TableEdits::isOutdated)) {
            try (TableEdits edits = new TableEdits(store, name)) {
                edits.admitDamage();
                edits.migrateNext();
                edits.commit();
            }
        }
    }

    private void admitDamage(String name) {
        if (find(name).isPresent()) {
            try (TableEdits edits = new TableEdits(store, name)) {
                if (edits.admitDamage()) {
                    edits.commit();
                }
            }
        }
    }

    private <T> T locked(String name, Supplier<T> work) {
        ReentrantLock lock = locks.computeIfAbsent(name, _ -> new ReentrantLock());
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    private Follower follower(String name) {
        return locked(
                name,
                () -> {
                    if (closed) {
                        throw new CoppiceException(
                                ErrorCode.QUERY_WAS_CANCELLED, "Coppice is stopping");
                    }
                    return followers.computeIfAbsent(
                            name,
                            _ -> {
                                admitDamage(name);
                                migrate(name);
                                return new Follower(
                                        open(name),
                                        (follower, cause) ->
                                                Thread.ofPlatform()
                                                        .daemon()
                                                        .stackSize(Scheduler.STACK_BYTES)
                                                        .start(() ->
                                                                skipAhead(name, follower, cause)));
                            });
                });
    }

    private void skipAhead(String name, Follower stuck, String cause) {
        System.Logger log = System.getLogger(Captures.class.getName());
        try {
            locked(
                    name,
                    () -> {
                        if (stuck.equals(followers.get(name))) {
                            log.log(
                                    System.Logger.Level.WARNING,
                                    "The capture " + name + " goes on from a new copy. " + cause);
                            new CaptureAlterations(this, name, () -> {}).skipAhead(cause);
                        }
                        return true;
                    });
        } catch (RuntimeException failure) {
            log.log(
                    System.Logger.Level.WARNING,
                    "The capture " + name + " could not be set up again: " + failure.getMessage());
        }
    }

    /// Waits briefly for a running capture's past to be final up to a time.
    public void awaitTime(String name, long time, Runnable checkAlive) {
        for (long deadline = System.nanoTime() + PATIENCE.toNanos();
                deadline - System.nanoTime() > 0;
                LockSupport.parkNanos(WAIT_NANOS)) {
            checkAlive.run();
            Follower follower = followers.get(name);
            boolean waits =
                    (follower != null || started)
                            && CaptureState.of(store.peek(), name)
                                    .filter(state ->
                                            state.definition().mode() == Definition.Mode.RUNNING
                                                    && state.checkpoint().verified() < time)
                                    .isPresent();
            long clock =
                    Math.max(
                            SourceTransaction.now(),
                            health(name)
                                    .flatMap(CaptureHealth::sample)
                                    .map(CaptureHealth.Sample::clock)
                                    .orElse(0L));
            if (!waits || time - clock > PATIENCE.toNanos() / 1000) {
                return;
            }
            if (follower != null) {
                follower.urge();
            }
        }
    }

    /// Waits until all that the source has committed is here, and with `copies` until no table
    /// awaits one.
    public void catchUp(String name, boolean copies, Runnable checkAlive) {
        while (!follower(name).catchUp(copies, checkAlive)) {
            checkAlive.run();
        }
    }

    /// Before the stream is left for good, brings in what it still has. The later that is, the
    /// shorter the gap in the history.
    public void catchUpIfConnected(String name, Runnable checkAlive) {
        if (health(name).filter(CaptureHealth::isConnected).isPresent()) {
            boolean _ = catchUpIfRunning(name, checkAlive);
        }
    }

    /// Returns false if the capture should be running, and does not get on.
    boolean catchUpIfRunning(String name, Runnable checkAlive) {
        BooleanSupplier runs =
                () ->
                        find(name)
                                .filter(definition -> definition.mode() == Definition.Mode.RUNNING)
                                .isPresent();
        try {
            if (runs.getAsBoolean()) {
                catchUp(name, false, checkAlive);
            }
            return true;
        } catch (CoppiceException stuck) {
            checkAlive.run();
            return !runs.getAsBoolean();
        }
    }

    @Override
    public void close() {
        closed = true;
        for (String name : locks.keySet()) {
            Optional.ofNullable(followers.remove(name)).ifPresent(Follower::close);
        }
    }
}
