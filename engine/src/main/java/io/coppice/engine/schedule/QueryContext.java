package io.coppice.engine.schedule;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.task.Tasks;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.sql.plan.Plan;
import io.coppice.storage.scan.ScanReport;
import io.coppice.storage.table.Store;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// One statement's share of the machine, and the account of what it has read. Other threads may
/// watch its [#progress()] and [#cancel()] it.
public final class QueryContext implements Tasks, AutoCloseable {
    // Most queries that skip well are over by then. They read no granule on speculation, and always
    // add their floats in the same order.
    private static final int ROWS_BEFORE_HELP = 4 * Batch.ROWS;
    private static final int MORSELS_WITHOUT_SEAT = 8;

    private final Scheduler scheduler;
    private final Store store;
    private final QueryOptions options;
    private final FunctionContext functions;
    private final MemoryPool memory;
    private final long startNanos = System.nanoTime();
    private final List<ScanRun> scans = new CopyOnWriteArrayList<>();
    private final Map<Class<?>, Resource> resources = new ConcurrentHashMap<>(0);
    private final AtomicLong otherRows = new AtomicLong();
    private final AtomicLong otherBytes = new AtomicLong();
    private final AtomicLong otherTotalRows = new AtomicLong();
    private final AtomicLong runs = new AtomicLong();
    private final AtomicLong morsels = new AtomicLong();
    private final AtomicLong seatedNanos = new AtomicLong();
    private volatile boolean cancelled;
    private volatile boolean concealed;
    private volatile boolean hasConcealed;
    private boolean mayBreak;
    private @Nullable QueryContext leader;

    /// A scan of a stored table, with the node of the plan that it ran for.
    public record ScanRun(Plan.Scan plan, ScanReport report) {}

    /// What some operators keep for as long as the statement runs.
    public interface Resource {
        void close();
    }

    public QueryContext(
            Scheduler scheduler, Store store, QueryOptions options, FunctionContext functions) {
        this.scheduler = scheduler;
        this.store = store;
        this.options = options;
        this.functions = functions;
        this.memory =
                new MemoryPool(
                        scheduler.memory(),
                        options.maxMemoryBytes() == 0 ? Long.MAX_VALUE : options.maxMemoryBytes(),
                        "max_memory_usage");
    }

    public Store store() {
        return store;
    }

    public QueryOptions options() {
        return options;
    }

    public FunctionContext functions() {
        return functions;
    }

    public MemoryBudget memory() {
        return memory;
    }

    /// Lends arrays for rows that are to be held, until they are all released at once.
    public Scratch newLease() {
        return new Scratch(scheduler.spares());
    }

    public long usedMemory() {
        return memory.used();
    }

    /// What is left under both its own limit and the server's.
    public long freeMemory() {
        return memory.free();
    }

    public long peakMemory() {
        return memory.peak();
    }

    Scheduler scheduler() {
        return scheduler;
    }

    /// The most threads that it may use.
    public int threads() {
        return options.maxThreads() == 0
                ? scheduler.cores()
                : Math.min(options.maxThreads(), scheduler.cores());
    }

    CpuSlots.Ticket newTicket() {
        return scheduler.slots().ticket(seatedNanos);
    }

    /// Counts a morsel, and tells whether the query has become a long one.
    boolean needsSlot() {
        return morsels.incrementAndGet() > MORSELS_WITHOUT_SEAT;
    }

    long nextRun() {
        return runs.getAndIncrement();
    }

    public boolean isCancelled() {
        return cancelled;
    }

    /// Makes this statement end when another does, which it works for.
    public void follow(QueryContext other) {
        leader = other;
    }

    public void cancel() {
        cancelled = true;
    }

    /// Throws if the statement was cancelled or has run out of time.
    public void checkAlive() {
        if (leader != null) {
            leader.checkAlive();
        }
        if (cancelled) {
            throw new CoppiceException(ErrorCode.QUERY_WAS_CANCELLED, "The query was cancelled");
        }
        if (!options.timeLimit().isZero() && elapsed().compareTo(options.timeLimit()) > 0) {
            throw new CoppiceException(
                    ErrorCode.TIMEOUT_EXCEEDED,
                    "The query ran longer than max_execution_time, "
                            + (double) options.timeLimit().toMillis() / 1000
                            + " seconds");
        }
    }

    /// Has the threads that are free read the morsels, each into a sink of its own.
    ///
    /// @param morsels gives the next one, or `null` at the end; one thread calls it at a time
    /// @param readers makes a reader for each thread
    public <M> void run(
            Supplier<@Nullable M> morsels,
            Supplier<MorselReader<M>> readers,
            Supplier<Sink> sinks) {
        run(morsels, Batch.ROWS, readers, sinks);
    }

    /// The same, for morsels of about `morselRows` rows each.
    public <M> void run(
            Supplier<@Nullable M> morsels,
            int morselRows,
            Supplier<MorselReader<M>> readers,
            Supplier<Sink> sinks) {
        new Driver<>(this, morsels, readers, sinks, ROWS_BEFORE_HELP / morselRows).run();
    }

    /// The same for the morsels of a table, which count against the [ReadLimits].
    public <M> void scan(
            Supplier<@Nullable M> morsels,
            int morselRows,
            Supplier<MorselReader<M>> readers,
            Supplier<Sink> sinks) {
        ReadLimits limits = options.reads();
        if (!limits.limitsAmount()) {
            run(morsels, morselRows, readers, sinks);
            return;
        }
        run(
                () -> limits.admit(progress(), mayBreak) ? morsels.get() : null,
                morselRows,
                readers,
                sinks);
        boolean _ = limits.admit(progress(), mayBreak);
    }

    /// Lets scans end early where the settings ask for that. Only a statement that changes nothing
    /// may work on a part of its rows.
    public void allowPartialScans() {
        mayBreak = true;
    }

    /// The same, for morsels that are each worth a thread.
    public <M> void runEach(List<M> morsels, MorselReader<M> reader, Supplier<Sink> sinks) {
        Iterator<M> rest = morsels.iterator();
        new Driver<M>(
                        this,
                        () -> rest.hasNext() ? rest.next() : null,
                        () -> reader,
                        sinks,
                        morsels.size() > 1 ? 0 : 1)
                .run();
    }

    /// Runs a task for each number below `count`, on the threads that are free, with arrays to
    /// borrow.
    public void forEachWithScratch(int count, ObjIntConsumer<Scratch> task) {
        runEach(
                IntStream.range(0, count).boxed().toList(),
                (number, worker, _) -> task.accept(worker.scratch(), number),
                () -> (_, _) -> {});
    }

    /// Has this thread alone push batches into one sink.
    public void emit(Supplier<Sink> sinks, MorselReader<Integer> producer) {
        Iterator<Integer> once = List.of(0).iterator();
        run(() -> once.hasNext() ? once.next() : null, () -> producer, sinks);
    }

    @Override
    public void forEach(int count, IntConsumer task) {
        forEachWithScratch(count, (_, number) -> task.accept(number));
    }

    /// Does work on rows that the user may not see. What it reads is left out of the account, from
    /// which the progress, the query log, the skipping map, the advisor and the tuner all learn.
    public <T> T concealing(Supplier<T> work) {
        boolean before = concealed;
        concealed = true;
        hasConcealed = true;
        try {
            return work.get();
        } finally {
            concealed = before;
        }
    }

    public boolean isConcealed() {
        return concealed;
    }

    /// Whether the way in which its rows came may depend on some that the user cannot see.
    public boolean hasConcealed() {
        return hasConcealed;
    }

    /// Counts rows that concealed work has given out.
    public void countRevealed(long rows, long bytes) {
        otherRows.addAndGet(rows);
        otherBytes.addAndGet(bytes);
    }

    public void addScan(Plan.Scan plan, ScanReport report) {
        if (concealed) {
            return;
        }
        if (options.tracesScans()) {
            report.startTrace();
        }
        scans.add(new ScanRun(plan, report));
    }

    /// The statement's one resource of a kind, which is closed with it.
    public <T extends Resource> T resource(Class<T> kind, Supplier<T> make) {
        return kind.cast(resources.computeIfAbsent(kind, _ -> make.get()));
    }

    public <T extends Resource> @Nullable T findResource(Class<T> kind) {
        return kind.cast(resources.get(kind));
    }

    /// The scans of stored tables so far, those of subqueries too.
    public List<ScanRun> scans() {
        return scans;
    }

    /// Counts rows that came from anything but a stored table.
    public void countRead(long rows, long bytes) {
        if (!concealed) {
            countRevealed(rows, bytes);
        }
    }

    /// Announces about how many such rows are to come.
    public void expectRows(long rows) {
        if (!concealed) {
            otherTotalRows.addAndGet(rows);
        }
    }

    public Progress progress() {
        return new Progress(
                otherRows.get() + total(ScanReport::readRows),
                otherBytes.get() + total(ScanReport::readBytes),
                otherRows.get() + total(ScanReport::passedRows),
                otherTotalRows.get() + total(report -> report.request().table().rows()),
                total(ScanReport::readGranules),
                total(ScanReport::totalGranules),
                total(ScanReport::readParts),
                total(ScanReport::totalParts),
                elapsed());
    }

    private Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    private long total(ToLongFunction<ScanReport> figure) {
        long total = 0;
        for (ScanRun scan : scans) {
            total += figure.applyAsLong(scan.report);
        }
        return total;
    }

    @Override
    public void close() {
        memory.releaseAll();
        resources.values().forEach(Resource::close);
    }
}
