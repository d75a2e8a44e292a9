package io.coppice.engine.rollup;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.spi.Extension;
import io.coppice.engine.spi.StreamPosition;
import io.coppice.engine.spi.TableProvider;
import io.coppice.engine.spi.ViewUpkeep;
import io.coppice.engine.statement.Services;
import io.coppice.engine.statement.StatementContext;
import io.coppice.engine.system.SystemTable;
import io.coppice.sql.plan.Query;
import io.coppice.sql.syntax.Refresh;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import io.coppice.storage.write.TableWriter;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/// The materialized views that equal their query. In the catalog each is a view that also stores
/// rows. One either follows a capture, in the capture's commits, or is refreshed on a schedule.
public final class Rollups implements Extension {
    /// The schedule of a view that names none, and cannot follow a capture.
    public static final Refresh DEFAULT_SCHEDULE = new Refresh(false, 0, 60, 0, false);

    /// How a new view can be kept.
    ///
    /// @param captures those that it reads
    /// @param obstacle why it cannot follow one, or empty
    /// @param groupKeys how many keys its GROUP BY has, or -1 unless it is known to have one
    public record Prospect(Set<String> captures, String obstacle, int groupKeys) {}

    private final Services services;
    private final Map<String, CaptureViews> captures = new ConcurrentHashMap<>();
    private final Map<Long, Long> rebuilds = new ConcurrentHashMap<>();

    public Rollups(Services services) {
        this.services = services;
    }

    public static Rollups of(Services services) {
        for (Extension extension : services.extensions()) {
            if (extension instanceof Rollups rollups) {
                return rollups;
            }
        }
        throw new IllegalStateException("every engine has rollups");
    }

    @Override
    public List<TableProvider> tableProviders() {
        return List.of(new RollupTables());
    }

    @Override
    public List<SystemTable<?>> systemTables() {
        return List.of(RollupStatus.table(this, services));
    }

    @Override
    public ViewUpkeep viewsOver(String capture) {
        return over(capture);
    }

    private CaptureViews over(String capture) {
        return captures.computeIfAbsent(capture, _ -> new CaptureViews(this, services, capture));
    }

    static @Nullable StreamPosition position(String capture, Services services, Snapshot snapshot) {
        return services.extensions().tableProviders().stream()
                .map(provider -> provider.position(capture, snapshot))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    public static boolean isCaptured(TableDefinition table, StatementContext context) {
        return context.services().extensions().tableProviders().stream()
                .anyMatch(provider -> provider.isCaptured(table, context.transaction().snapshot()));
    }

    void countRebuild(long view) {
        rebuilds.merge(view, 1L, Long::sum);
    }

    long rebuilds(long view) {
        return rebuilds.getOrDefault(view, 0L);
    }

    /// The captures of which a view's query reads anything.
    public Set<String> capturesOf(TableDefinition view, Transaction transaction) {
        try (ViewQuery query = new ViewQuery(view, services, transaction, null)) {
            return query.captures();
        }
    }

    /// Finds how a view can be kept, which need not be in the catalog yet.
    public Prospect prospect(TableDefinition view, StatementContext context) {
        Set<String> read = capturesOf(view, context.transaction());
        try (ViewQuery query = new ViewQuery(view, services, context.transaction(), context)) {
            // A table that awaits its copy is no obstacle.
            query.onlyDescribe();
            Shape shape = query.incremental().shape();
            return new Prospect(
                    read,
                    query.readsClock() ? "it depends on the time" : "",
                    shape.isGrouped() ? shape.keys().size() : -1);
        } catch (NotIncremental why) {
            return new Prospect(read, why.reason(), -1);
        }
    }

    /// Runs a statement's work, up to its commit, while the capture that a view follows does not
    /// commit. In a transaction block that cannot be, and the capture computes the view once more.
    public void holdingCapture(TableDefinition view, StatementContext context, Runnable work) {
        String capture = Declarations.followedCapture(view);
        if (capture == null || context.writes().inBlock()) {
            work.run();
        } else {
            over(capture)
                    .between(
                            context.query()::checkAlive,
                            () -> {
                                context.transaction().moveUp();
                                work.run();
                            });
        }
    }

    /// Stages a view's rows anew, and gives their number.
    ///
    /// @param statement the one that asks for it, if any does
    public long fill(long view, Transaction transaction, @Nullable StatementContext statement) {
        TableDefinition definition = transaction.table(view).definition();
        String capture = Declarations.followedCapture(definition);
        Stamp.tidy(transaction);
        try (ViewQuery query = new ViewQuery(definition, services, transaction, statement)) {
            if (capture == null) {
                fillScheduled(view, query, transaction);
            } else {
                ViewQuery.Incremental bound = query.incremental();
                new GroupUpdates(bound.shape()).rebuild(view, transaction, query.query());
                Snapshot snapshot = transaction.snapshot();
                new Stamp(
                                Stamp.basis(
                                        bound.shape(),
                                        view,
                                        requireNonNull(
                                                position(bound.capture(), services, snapshot)),
                                        snapshot),
                                "")
                        .save(view, transaction);
                over(capture).want(bound.shape());
            }
        } catch (NotIncremental why) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    definition.qualifiedName()
                            + " can no longer follow its capture, because "
                            + why.reason()
                            + ". Drop the view and create it again");
        }
        countRebuild(view);
        return transaction.table(view).liveRows();
    }

    private static void fillScheduled(long view, ViewQuery query, Transaction transaction) {
        Instant start = Instant.now();
        Query plan = query.plan();
        TableDefinition table =
                StoredGroups.emptied(
                        transaction, view, firstId -> StoredGroups.schema(plan.fields(), firstId));
        try (TableWriter writer = GroupUpdates.writer(table, transaction, query.query())) {
            new Executor(query.query()).stream(plan.plan(), writer::append);
            writer.finish();
        }
        transaction.stage(new Change.AlterTable(table, Declarations.filled(table, start)));
        transaction.stage(new Change.SetState(Stamp.PREFIX + view, null));
    }

    /// Removes the rows of a view that could not be brought up to date. Until it is, readers run
    /// its query, and so get the right rows or the cause.
    static void setAside(long view, Stamp failure, Transaction transaction) {
        TableVersion table = transaction.table(view);
        if (!table.parts().isEmpty()) {
            transaction.stage(new Change.TruncateTable(view));
        }
        if (Declarations.filled(table.definition()) != null) {
            transaction.stage(
                    new Change.AlterTable(
                            table.definition(), Declarations.filled(table.definition(), null)));
        }
        failure.save(view, transaction);
    }

    /// Does REFRESH. A failure is committed as the view's state, and then thrown.
    public void refresh(TableDefinition view, StatementContext context) {
        // The lock comes first, so that the capture is not held up while it is awaited.
        Transaction transaction = context.transaction();
        TableVersion _ =
                context.writes().lock(transaction.table(view.id()), Set.of(TableLock.MARK));
        holdingCapture(
                view,
                context,
                () -> {
                    Transaction.Savepoint savepoint = transaction.savepoint();
                    try {
                        context.results().countWritten(fill(view.id(), transaction, context));
                    } catch (CoppiceException failure) {
                        if (!context.writes().inBlock() && !context.query().isCancelled()) {
                            transaction.rollBackTo(savepoint);
                            setAside(view.id(), Stamp.failed(failure), transaction);
                            context.commit();
                        }
                        throw new Audience(context.rights(), view).explained(failure);
                    }
                    context.commit();
                });
    }

    /// As [ViewUpkeep#rewriteAll()]. A view comes after those that it may read, which are older.
    void rewriteAll(String capture) {
        List<TableVersion> views =
                services.store().peek().tables().stream()
                        .filter(table -> Declarations.isRollup(table.definition()))
                        .sorted(Comparator.comparingLong(TableVersion::id))
                        .toList();
        // What a scheduled view once read, as through other views, is not known.
        List<TableVersion> affected =
                views.stream()
                        .filter(view ->
                                capture.equals(
                                        Objects.requireNonNullElse(
                                                Declarations.followedCapture(view.definition()),
                                                capture)))
                        .toList();
        for (TableVersion view : affected) {
            rewrite(view.definition());
        }
        if (!affected.isEmpty()) {
            // Rows that were stored inline are still in the commit log.
            services.store().checkpoint();
        }
    }

    private void rewrite(TableDefinition view) {
        try (Transaction transaction = services.store().begin()) {
            transaction.lock(view.id(), TableLock.MUTATION, () -> {});
            String capture = Declarations.followedCapture(view);
            if (capture == null) {
                rewrite(view.id(), transaction);
            } else {
                over(capture).between(() -> {}, () -> rewrite(view.id(), transaction));
            }
        }
    }

    private void rewrite(long view, Transaction transaction) {
        transaction.moveUp();
        if (transaction.snapshot().table(view) != null) {
            Transaction.Savepoint savepoint = transaction.savepoint();
            try {
                long _ = fill(view, transaction, null);
            } catch (CoppiceException failure) {
                transaction.rollBackTo(savepoint);
                setAside(view, Stamp.failed(failure), transaction);
            }
            transaction.commit();
        }
    }
}
