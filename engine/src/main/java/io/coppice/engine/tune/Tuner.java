package io.coppice.engine.tune;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.TableSettings;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.scan.IndexUse;
import io.coppice.storage.scan.ScanReport;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Gives the parts of each table the [Structure]s that it should have, and takes away all others.
///
/// Those that a table declares are built right after the commit that adds a part. The others are
/// what queries have asked for and [TableTuning] has granted. One thread builds these, and anything
/// else that is missing or damaged, at a [Pace] that leaves queries their speed.
public final class Tuner implements AutoCloseable {
    private static final Duration ROUND = Duration.ofMillis(250);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(1);
    private static final Duration BETWEEN_SAVES = Duration.ofMinutes(10);

    private final Store store;
    private final List<StructureKind> kinds;
    private final BooleanSupplier busy;
    private final Builder builder;
    private final StoredDecisions stored;
    private final VainFilters vain = new VainFilters();
    private final Map<Long, Watch> tables = new HashMap<>();
    // The tables that may have something to build or to drop.
    private final Set<Long> due = ConcurrentHashMap.newKeySet();
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Pace pace =
            new Pace(Runtime.getRuntime().availableProcessors(), System.nanoTime());
    private volatile boolean learning;
    private volatile boolean declaredOnly;
    private @Nullable Thread thread;

    /// All that is known of one table.
    private static final class Watch {
        final TableTuning tuning;

        /// The parts' ids, with a file name, for which CLEAR holds.
        final Set<Map.Entry<Long, String>> cleared = new HashSet<>();

        @Nullable TableDefinition definition;
        List<Structure> declared = List.of();
        Instant notBefore = Instant.EPOCH;
        Instant saved;

        Watch(TableTuning tuning, Instant now) {
            this.tuning = tuning;
            saved = now;
        }
    }

    private record Job(
            long tableId, DiskPart part, Structure structure, @Nullable Decision decision) {}

    /// @param busy tells whether any statement is running
    public Tuner(Store store, List<StructureKind> kinds, BooleanSupplier busy) {
        this.store = store;
        this.kinds = kinds;
        this.busy = busy;
        builder = new Builder(store);
        stored = new StoredDecisions(store, kinds);
        store.onCommit(this::committed);
    }

    /// From now on queries teach it. Something must then call [#settle], or [#start()].
    public void startLearning() {
        learning = true;
        due.addAll(stored.tables());
        store.peek().unorderedTables().forEach(table -> due.add(table.id()));
    }

    /// Starts its thread. A short-lived process does not call this.
    public void start() {
        startLearning();
        thread =
                Thread.ofPlatform()
                        .daemon()
                        .name("tuning")
                        .stackSize(Scheduler.STACK_BYTES)
                        .start(this::run);
    }

    /// From now on it builds only what tables declare. What it has built stays in use.
    public void stopTuning() {
        declaredOnly = true;
    }

    /// Takes note of a scan that has ended.
    ///
    /// @param teaches whether it may lead to new indexes
    public void observe(ScanReport scan, boolean teaches) {
        if (!learning || !scan.request().skipping()) {
            return;
        }
        for (IndexUse use : scan.indexes()) {
            if (use.savedRows() > 0) {
                credit(scan.request().table().id(), use.index().fileName(), use.savedRows());
            }
        }
        if (teaches && !declaredOnly) {
            vain.add(scan);
        }
    }

    /// Says that one query would have read so many rows less with a structure.
    public synchronized void want(long tableId, Structure structure, long vainRows) {
        if (learning && !declaredOnly) {
            watch(tableId).tuning.want(structure, vainRows, Instant.now());
            due.add(tableId);
        }
    }

    /// Says that one query has read so many rows less thanks to a structure.
    public synchronized void credit(long tableId, String fileName, long savedRows) {
        watch(tableId).tuning.credit(fileName, savedRows, Instant.now());
    }

    public synchronized List<TuningReport> report(TableVersion table) {
        return watch(table.id()).tuning.decisions().stream()
                .filter(decision ->
                        decision.status != Decision.Status.WATCHED
                                && decision.structure.fits(table.schema()))
                .map(decision -> TuningReport.of(table, decision))
                .toList();
    }

    /// Builds, on this thread, what a table's parts lack of some declared structures. The caller's
    /// transaction holds the parts.
    public void materialize(
            TableVersion table, List<Structure> structures, Runnable checkCancelled) {
        for (DiskPart part : Parts.files(table)) {
            for (Structure structure : structures) {
                if (!Parts.has(part, structure)) {
                    try (Structure.Build build = structure.start(store, table, part)) {
                        while (build.step()) {
                            checkCancelled.run();
                        }
                    }
                }
            }
        }
    }

    /// Deletes the files of some declared structures. Until a restart, only [#materialize] gives
    /// them back to these parts.
    public synchronized void clear(TableVersion table, List<Structure> structures) {
        for (DiskPart part : Parts.files(table)) {
            for (Structure structure : structures) {
                watch(table.id()).cleared.add(Map.entry(part.entry().id(), structure.fileName()));
                part.sideFiles().drop(structure.fileName());
            }
        }
    }

    /// Does, on this thread and without pauses, all that is due at `now`.
    public void settle(Instant now) {
        for (Job job = nextJob(now); job != null; job = nextJob(now)) {
            run(job, now, () -> true);
        }
    }

    private Watch watch(long tableId) {
        return tables.computeIfAbsent(
                tableId,
                _ ->
                        new Watch(
                                new TableTuning(stored.load(tableId), Instant.now()),
                                Instant.now()));
    }

    private synchronized List<Structure> declared(TableDefinition table) {
        Watch watch = watch(table.id());
        if (!table.equals(watch.definition)) {
            watch.declared = kinds.stream().flatMap(kind -> kind.declared(table).stream()).toList();
            watch.definition = table;
        }
        return watch.declared;
    }

    private void committed(List<Change> changes) {
        for (Change change : changes) {
            try {
                switch (change) {
                    case Change.AddPart(long tableId, DiskPart part) -> {
                        due.add(tableId);
                        TableVersion table = store.peek().table(tableId);
                        for (Structure structure :
                                table == null
                                        ? List.<Structure>of()
                                        : declared(table.definition())) {
                            if (!Parts.has(part, structure)) {
                                builder.build(
                                        tableId,
                                        part.entry().id(),
                                        structure,
                                        () -> closing.getCount() > 0);
                            }
                        }
                    }
                    // What a dropped column held must not outlast the statement.
                    case Change.AlterTable alter -> {
                        due.add(alter.after().id());
                        Job _ = review(alter.after().id(), Instant.now());
                    }
                    case Change.Undrop undrop -> due.add(undrop.definition().id());
                    case Change.DropTable _, Change.SetAside _, Change.DropDatabase _ ->
                            forgetDropped();
                    default -> {}
                }
            } catch (RuntimeException | OutOfMemoryError failure) {
                warn(failure);
            }
        }
    }

    private synchronized void forgetDropped() {
        Snapshot latest = store.peek();
        tables.keySet().removeIf(tableId -> latest.table(tableId) == null);
    }

    private void run() {
        while (pause(ROUND.toNanos())) {
            try {
                Job job = nextJob(Instant.now());
                while (rest() && job != null) {
                    run(job, Instant.now(), this::rest);
                    job = nextJob(Instant.now());
                }
            } catch (RuntimeException | OutOfMemoryError failure) {
                warn(failure);
                boolean _ = pause(PAUSE_AFTER_FAILURE.toNanos());
            }
        }
    }

    /// Pauses as the work so far demands, and tells whether to go on.
    private boolean rest() {
        learn();
        long worked = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        return pause(pace.pause(System.nanoTime(), worked, busy.getAsBoolean()));
    }

    private boolean pause(long nanos) {
        try {
            return !closing.await(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private void learn() {
        for (VainFilters.Sighting seen : vain.takeAll()) {
            seen.candidates()
                    .forEach(index ->
                            want(seen.tableId(), new IndexStructure(index), seen.vainRows()));
        }
    }

    /// Reviews all tables, and gives the smallest job that one of them has next.
    private @Nullable Job nextJob(Instant now) {
        learn();
        Job first = null;
        for (long tableId : List.copyOf(due)) {
            Job job = review(tableId, now);
            save(tableId, now, false);
            if (job != null
                    && (first == null || job.part.entry().rows() < first.part.entry().rows())) {
                first = job;
            }
        }
        return first;
    }

    /// Decides anew about a table, deletes the files that it is not to have, and gives what it most
    /// needs built.
    private synchronized @Nullable Job review(long tableId, Instant now) {
        due.remove(tableId);
        TableVersion table = store.peek().table(tableId);
        if (table == null || Declarations.isView(table.definition())) {
            tables.remove(tableId);
            return null;
        }
        Watch watch = watch(tableId);
        List<Structure> declared = declared(table.definition());
        Set<String> wanted =
                declared.stream()
                        .map(Structure::fileName)
                        .collect(Collectors.toCollection(HashSet::new));
        if (!watch.tuning.decisions().isEmpty()) {
            watch.tuning.review(
                    table, TableSettings.of(Declarations.syntax(table.definition())), wanted, now);
        }
        List<Decision> granted =
                watch.tuning.decisions().stream()
                        .filter(Decision::hasFiles)
                        .sorted(
                                Comparator.comparing((Decision decision) -> decision.status)
                                        .thenComparingDouble(decision -> -decision.worth(now)))
                        .toList();
        granted.forEach(decision -> wanted.add(decision.structure.fileName()));
        List<DiskPart> parts = Parts.files(table);
        for (DiskPart part : parts) {
            for (SideFile file : part.sideFiles().all()) {
                if (!wanted.contains(file.name())
                        && kinds.stream().anyMatch(kind -> kind.owns(file))) {
                    part.sideFiles().drop(file.name());
                }
            }
        }
        watch.cleared.removeIf(
                entry -> table.part(entry.getKey()) == null || !wanted.contains(entry.getValue()));
        if (!wanted.isEmpty()
                || watch.tuning.decisions().stream()
                        .anyMatch(decision -> decision.status == Decision.Status.TOO_LARGE)) {
            due.add(tableId);
        }
        return Stream.concat(
                        declared.stream()
                                .flatMap(structure ->
                                        job(tableId, watch, parts, structure, null).stream()),
                        granted.stream()
                                .filter(_ -> !declaredOnly)
                                .flatMap(decision ->
                                        job(tableId, watch, parts, decision.structure, decision)
                                                .stream()))
                .filter(job ->
                        !now.isBefore(
                                job.decision == null ? watch.notBefore : job.decision.notBefore))
                .findFirst()
                .orElse(null);
    }

    /// The largest part that lacks a structure.
    private static Optional<Job> job(
            long tableId,
            Watch watch,
            List<DiskPart> parts,
            Structure structure,
            @Nullable Decision decision) {
        return parts.stream()
                .filter(part ->
                        !Parts.has(part, structure)
                                && !part.isKnownDamaged()
                                && !watch.cleared.contains(
                                        Map.entry(part.entry().id(), structure.fileName())))
                .max(Comparator.comparingLong(part -> part.entry().rows()))
                .map(part -> new Job(tableId, part, structure, decision));
    }

    private void run(Job job, Instant now, BooleanSupplier goOn) {
        long[] since = {System.nanoTime()};
        try {
            // A build must not take the last of the disk from the inserts.
            if (store.space().free() < Math.max(2 * job.part.entry().bytes(), spared(job))) {
                throw new CoppiceException(ErrorCode.NOT_ENOUGH_SPACE, "The disk lacks room");
            }
            builder.build(
                    job.tableId,
                    job.part.entry().id(),
                    job.structure,
                    () -> {
                        boolean more = charge(job, since[0]) && goOn.getAsBoolean();
                        since[0] = System.nanoTime();
                        return more;
                    });
            boolean _ = charge(job, since[0]);
        } catch (RuntimeException | OutOfMemoryError failure) {
            postpone(job, now.plus(PAUSE_AFTER_FAILURE));
            warn(failure);
        }
    }

    /// The budget grows with cold parts, which may be far larger than the local disk. So what is
    /// built for them stays smaller than the room that is left.
    private long spared(Job job) {
        TableVersion table = store.peek().table(job.tableId);
        return job.decision == null || job.part.far() == null || table == null
                ? 0
                : Parts.files(table).stream()
                        .flatMap(part -> part.sideFiles().all().stream())
                        .mapToLong(SideFile::bytes)
                        .sum();
    }

    /// Counts a step's time, and tells whether its structure is still wanted.
    private synchronized boolean charge(Job job, long start) {
        if (job.decision == null) {
            return true;
        }
        job.decision.buildNanos += System.nanoTime() - start;
        return job.decision.hasFiles();
    }

    private synchronized void postpone(Job job, Instant until) {
        if (job.decision != null) {
            job.decision.notBefore = until;
        } else {
            watch(job.tableId).notBefore = until;
        }
    }

    private void save(long tableId, Instant now, boolean last) {
        Map<String, String> states = new HashMap<>();
        boolean withFigures = last;
        synchronized (this) {
            Watch watch = tables.get(tableId);
            if (watch != null) {
                watch.tuning.decisions().stream()
                        .filter(decision -> decision.status == Decision.Status.KEPT)
                        .forEach(decision ->
                                states.put(decision.structure.fileName(), decision.toState()));
                withFigures |= now.isAfter(watch.saved.plus(BETWEEN_SAVES));
                watch.saved = withFigures ? now : watch.saved;
            }
        }
        stored.save(tableId, states, withFigures);
    }

    private static void warn(Throwable failure) {
        System.getLogger(Tuner.class.getName())
                .log(
                        System.Logger.Level.WARNING,
                        "Building an index or a projection failed, and will be tried again: "
                                + failure);
    }

    /// Gives up any running build, and stores what the structures have saved so far.
    @Override
    public void close() {
        closing.countDown();
        try {
            if (thread != null) {
                thread.join();
            }
            for (long tableId : learning ? stored.tables() : List.<Long>of()) {
                if (isWatched(tableId)) {
                    save(tableId, Instant.now(), true);
                }
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        } catch (CoppiceException _) {
            // Only some figures are lost.
        }
    }

    private synchronized boolean isWatched(long tableId) {
        return tables.containsKey(tableId);
    }
}
