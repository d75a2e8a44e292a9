package io.coppice.engine.rollup;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.engine.access.User;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.QueryOptions;
import io.coppice.engine.spi.RowDeltas;
import io.coppice.engine.spi.StreamPosition;
import io.coppice.engine.spi.ViewUpkeep;
import io.coppice.engine.statement.Services;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The views that follow one capture.
final class CaptureViews implements ViewUpkeep {
    /// How long the capture waits for a statement that has locked a view.
    private static final Duration LOCK_WAIT = Duration.ofSeconds(1);

    /// A view that fails gets at most one part in so many of the capture's time.
    private static final int PATIENCE = 20;

    /// A view as it was last bound.
    private static final class Bound {
        @Nullable GroupUpdates updates;
        Stamp failure = new Stamp("", "");

        /// By `System.nanoTime`.
        long retryAt = System.nanoTime();
    }

    private final Rollups rollups;
    private final Services services;
    private final String capture;

    /// Held from the first change of a view until the commit, so that a view which a statement
    /// fills misses none of the capture's.
    private final ReentrantLock turn = new ReentrantLock(true);

    private final Map<Long, Bound> views = new LinkedHashMap<>();
    private final Map<Long, List<Column>> wanted = new ConcurrentHashMap<>();
    private List<Object> catalog = List.of();

    CaptureViews(Rollups rollups, Services services, String capture) {
        this.rollups = rollups;
        this.services = services;
        this.capture = capture;
    }

    @Override
    public RowDeltas newDeltas() {
        if (turn.tryLock()) {
            try {
                if (catalog.isEmpty()) {
                    try (Transaction transaction = services.store().begin()) {
                        bind(transaction);
                    }
                }
            } finally {
                turn.unlock();
            }
        }
        return new RowDeltas(wanted::get);
    }

    /// Runs a statement's work between two commits of the capture.
    void between(Runnable checkAlive, Runnable work) {
        try {
            while (!turn.tryLock(50, TimeUnit.MILLISECONDS)) {
                checkAlive.run();
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CoppiceException(
                    ErrorCode.QUERY_WAS_CANCELLED, "The statement was interrupted");
        }
        try {
            work.run();
        } finally {
            turn.unlock();
        }
    }

    /// Has the capture keep what a view reads of its changes.
    void want(Shape shape) {
        want(shape, wanted);
    }

    private static void want(Shape shape, Map<Long, List<Column>> columns) {
        for (Shape.Input input : shape.inputs()) {
            columns.merge(
                    input.table().id(),
                    shape.used(input),
                    (known, more) ->
                            Stream.concat(more.stream(), known.stream()).distinct().toList());
        }
    }

    @Override
    public void commit(Transaction transaction, RowDeltas deltas, Runnable commit) {
        turn.lock();
        try {
            if (!views.isEmpty()
                    || services.store().peek().unorderedTables().stream().anyMatch(this::isOwn)) {
                transaction.moveUp();
                if (bind(transaction)) {
                    Stamp.tidy(transaction);
                }
                maintainAll(transaction, new NetDeltas(deltas));
            }
            commit.run();
        } finally {
            turn.unlock();
        }
    }

    private boolean isOwn(TableVersion table) {
        return capture.equals(Declarations.followedCapture(table.definition()))
                && !Declarations.isDetached(table.definition());
    }

    /// Binds the views again if anything has changed that their meaning may depend on, and tells
    /// whether it has. Were a change missed, readers would find the fingerprint wrong.
    private boolean bind(Transaction transaction) {
        Snapshot snapshot = transaction.snapshot();
        List<TableVersion> own = snapshot.unorderedTables().stream().filter(this::isOwn).toList();
        List<Object> now = new ArrayList<>();
        snapshot.unorderedTables().forEach(table -> now.add(table.definition()));
        snapshot.state()
                .forEach((key, value) -> {
                    if (!key.startsWith(Stamp.PREFIX) && !key.endsWith("/checkpoint")) {
                        now.add(value);
                    }
                });
        own.forEach(view ->
                now.add(
                        Optional.ofNullable(Declarations.definer(view.definition()))
                                .map(services.users()::find)
                                .map(User::rights)));
        if (now.equals(catalog)) {
            return false;
        }
        catalog = now;
        views.keySet().retainAll(own.stream().map(TableVersion::id).toList());
        Map<Long, List<Column>> columns = new HashMap<>();
        for (TableVersion view : own) {
            Bound bound = views.computeIfAbsent(view.id(), _ -> new Bound());
            try (ViewQuery query = new ViewQuery(view.definition(), services, transaction, null)) {
                Shape shape = query.incremental().shape();
                if (!shape.inputs().getFirst().table().definition().database().equals(capture)) {
                    throw new NotIncremental("it reads another capture now");
                }
                if (bound.updates == null
                        || !bound.updates.shape().fingerprint().equals(shape.fingerprint())) {
                    bound.updates = new GroupUpdates(shape);
                    bound.retryAt = System.nanoTime();
                }
                want(shape, columns);
            } catch (RuntimeException | StackOverflowError failure) {
                bound.updates = null;
                bound.failure = Stamp.failed(failure);
            }
        }
        wanted.putAll(columns);
        wanted.keySet().retainAll(columns.keySet());
        return true;
    }

    private void maintainAll(Transaction transaction, NetDeltas deltas) {
        // Each lock moves the snapshot up, which costs less before the views' changes are staged.
        List<Long> locked =
                views.keySet().stream().filter(view -> lock(view, transaction)).toList();
        // For the same reason all views read one snapshot, and their stamps another.
        Snapshot now = transaction.snapshot();
        PendingCommit commit =
                new PendingCommit(transaction, position(transaction.base()), now, deltas);
        List<Long> fresh =
                locked.stream()
                        .filter(view ->
                                now.table(view) != null
                                        && maintain(view, requireNonNull(views.get(view)), commit))
                        .toList();
        Snapshot after = transaction.snapshot();
        StreamPosition reached = position(after);
        for (long view : fresh) {
            Shape shape = requireNonNull(requireNonNull(views.get(view)).updates).shape();
            new Stamp(Stamp.basis(shape, view, reached, after), "").save(view, after, transaction);
        }
    }

    /// A view that stays locked is left behind, and is computed anew when it is free.
    private static boolean lock(long view, Transaction transaction) {
        long deadline = System.nanoTime() + LOCK_WAIT.toNanos();
        try {
            transaction.lock(
                    view,
                    Set.of(TableLock.MARK),
                    () -> {
                        if (System.nanoTime() - deadline > 0) {
                            throw new CoppiceException(
                                    ErrorCode.DEADLOCK_AVOIDED, "The view is locked");
                        }
                    });
            return true;
        } catch (CoppiceException _) {
            return false;
        }
    }

    /// Tells whether the view is up to date afterwards.
    private boolean maintain(long view, Bound bound, PendingCommit commit) {
        Transaction transaction = commit.transaction();
        GroupUpdates updates = bound.updates;
        if (updates == null) {
            Rollups.setAside(view, bound.failure, transaction);
            return false;
        }
        Shape shape = updates.shape();
        long start = System.nanoTime();
        Snapshot before = transaction.base();
        boolean follows =
                Stamp.of(view, before)
                        .basis()
                        .equals(Stamp.basis(shape, view, commit.from(), before));
        if (!follows && start - bound.retryAt < 0) {
            return false;
        }
        Transaction.Savepoint savepoint = transaction.savepoint();
        try (QueryContext context =
                new QueryContext(
                        services.scheduler(),
                        services.store(),
                        QueryOptions.DEFAULT,
                        shape.make().context())) {
            if (!follows || !follow(view, updates, commit, context)) {
                updates.rebuild(view, transaction, context);
                rollups.countRebuild(view);
            }
            return true;
        } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
            transaction.rollBackTo(savepoint);
            Rollups.setAside(view, Stamp.failed(failure), transaction);
            bound.retryAt = start + PATIENCE * (System.nanoTime() - start);
            return false;
        }
    }

    /// A term of a join pairs old rows with new ones, and a part of a sum may overflow where the
    /// whole does not. So a failure here need not be the query's.
    private static boolean follow(
            long view, GroupUpdates updates, PendingCommit commit, QueryContext context) {
        Transaction.Savepoint savepoint = commit.transaction().savepoint();
        try {
            return updates.follow(view, commit, context);
        } catch (CoppiceException | ArithmeticException _) {
            commit.transaction().rollBackTo(savepoint);
            return false;
        }
    }

    private StreamPosition position(Snapshot snapshot) {
        return requireNonNull(Rollups.position(capture, services, snapshot));
    }

    @Override
    public void rewriteAll() {
        rollups.rewriteAll(capture);
    }
}
