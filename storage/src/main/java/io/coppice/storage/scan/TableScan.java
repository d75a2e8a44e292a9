package io.coppice.storage.scan;

import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Verdict;
import io.coppice.core.sort.SortedMerge;
import io.coppice.core.vector.Batch;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.statistics.ZoneTree;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Finds the granules that a request must read, by walking one tree from the whole table down.
///
/// At each zone, each filter that is still undecided gets a verdict. NEVER drops the zone with all
/// inside it. ALWAYS drops the filter for all inside it. A zone with no filter left may be answered
/// from its statistics. For `ts >= '2024-03-05' AND level = 'fatal'`, the first conjunct is settled
/// near the root for all but a few zones, and only the second is asked of the rest.
///
/// The walk is lazy: any thread takes the next morsel, and reads it with its own [GranuleReader].
public final class TableScan {
    // How long the search for granules that match wholly may put the others off.
    private static final int MOST_DEFERRED = 4096;

    private final ScanRequest request;
    private final Facts facts;
    private final ScanReport report;
    private final boolean isShare;
    private final @Nullable Ranking ranking;
    // The filter that names the unique keys, if the key index has left out all other rows.
    private final ScanReport.@Nullable FilterReport pinning;
    private @Nullable Recall recall;
    private final Queue<Visit> frontier;
    private final Queue<Visit> deferred = new ArrayDeque<>();
    // The granules that the walk has found for the prefetch, and that are not handed out yet.
    private final Queue<Visit> foreseen = new ArrayDeque<>();
    // What the walk then met. A scan that ends earlier never does.
    private @Nullable RuntimeException failureAhead;
    private @Nullable Prefetch prefetch;

    private record Visit(TableZone zone, long undecided, Ranking.@Nullable Promise promise) {}

    private TableScan(TableScan whole, TableVersion share) {
        request = whole.request;
        facts = whole.facts;
        report = whole.report;
        ranking = null;
        pinning = null;
        isShare = true;
        frontier = Collections.asLifoQueue(new ArrayDeque<>());
        start(share);
    }

    public TableScan(ScanRequest request) {
        this.request = request;
        facts = new Facts(request.table().schema(), IndexUse.relevant(request));
        isShare = false;
        report = new ScanReport(request, facts);
        Goal.FirstRows first = request.goal().first();
        Ranking ranked = request.skipping() && first != null ? new Ranking(first, facts) : null;
        ranking = ranked;
        frontier =
                ranked == null
                        ? Collections.asLifoQueue(new ArrayDeque<>())
                        : new PriorityQueue<>((a, b) ->
                                ranked.compare(
                                        requireNonNull(a.promise), requireNonNull(b.promise)));
        TableVersion table = request.table();
        PinnedKeys pinned = request.skipping() ? PinnedKeys.of(request) : null;
        pinning = pinned == null ? null : report.filters().get(pinned.filter());
        if (pinning != null) {
            table = requireNonNull(pinned).narrow(table);
            report.pin(table, pinned.filter());
            pinning.skippedParts.addAndGet((long) report.totalParts() - table.parts().size());
            pinning.skippedGranules.addAndGet(
                    report.totalGranules() - table.granulesBefore(table.parts().size()));
            report.passedRows.addAndGet(request.table().rows() - table.rows());
        }
        start(table);
    }

    /// A scan of some of this one's rows, in order, that counts in the same report. Whoever takes
    /// shares does not run this scan itself, and ends with [#sharesDone()].
    public TableScan share(Part part) {
        if (part instanceof MemoryPart) {
            report.shareMemtable(part);
        }
        return new TableScan(this, request.table().withParts(List.of(part)));
    }

    public void sharesDone() {
        report.deadGranules.addAndGet(report.unvisitedGranules());
        ScanTrace trace = report.trace();
        if (trace != null) {
            trace.markUnvisited(GranuleOutcome.of(GranuleOutcome.Kind.DEAD));
        }
    }

    private void start(TableVersion table) {
        if (!table.parts().isEmpty()) {
            long all =
                    IntStream.range(0, report.filters().size())
                            .mapToLong(Morsel::bit)
                            .reduce(0, (a, b) -> a | b);
            enqueue(new PartsZone(table, facts, ZoneTree.rootLevel(table.parts().size()), 0), all);
        }
    }

    public ScanReport report() {
        return report;
    }

    public GranuleReader newReader() {
        synchronized (facts) {
            if (prefetch == null) {
                prefetch = new Prefetch(report, facts, this::walkAhead);
            }
            return new GranuleReader(report, recall, prefetch);
        }
    }

    /// Lets the scan skip what a memory knows. Call it before the first morsel or reader is taken,
    /// and [#remember()] at the end.
    public void recallFrom(FilterMemory memory) {
        if (request.skipping() && !request.conjuncts().isEmpty()) {
            recall = new Recall(memory, request);
        }
    }

    /// Tells that memory of the granules that were read in vain.
    public void remember() {
        if (recall != null) {
            recall.remember();
        }
    }

    /// All matching rows, for one thread.
    ///
    /// @param checkCancelled runs for each granule, and throws to give up
    public SortedMerge.Run rows(Runnable checkCancelled) {
        GranuleReader reader = newReader();
        return scratch -> {
            for (Morsel morsel = next(); morsel != null; morsel = next()) {
                checkCancelled.run();
                int mark = scratch.mark();
                Batch batch = reader.read(morsel, scratch);
                if (batch != null) {
                    return batch;
                }
                scratch.release(mark);
            }
            return null;
        };
    }

    /// The next granule to read, or `null` at the end.
    public @Nullable Morsel next() {
        // The report's evaluators serve one thread at a time.
        synchronized (facts) {
            Visit visit = foreseen.poll();
            while (visit != null
                    && ranking != null
                    && ranking.isHopeless(requireNonNull(visit.promise))) {
                visit = foreseen.poll();
            }
            if (visit == null && failureAhead != null) {
                throw failureAhead;
            }
            visit = visit != null ? visit : advance();
            return visit == null ? null : select(visit);
        }
    }

    private @Nullable Morsel walkAhead() {
        try {
            Visit visit = failureAhead == null ? advance() : null;
            if (visit != null) {
                foreseen.add(visit);
                return ((GranulesZone) visit.zone).morsel(visit.undecided);
            }
        } catch (RuntimeException failure) {
            failureAhead = failure;
        }
        return null;
    }

    private @Nullable Visit advance() {
        while (!frontier.isEmpty() && deferred.size() < MOST_DEFERRED) {
            Visit visit = frontier.remove();
            if (ranking != null && ranking.isHopeless(requireNonNull(visit.promise))) {
                long left = request.table().rows() - report.passedRows();
                facts.indexUses().forEach(use -> use.ranked(request, left));
                frontier.clear();
                break;
            }
            boolean dead = visit.zone.rows() == 0;
            if (dead && !isShare) {
                (pinning == null ? report.deadGranules : pinning.skippedGranules)
                        .addAndGet(visit.zone.granules());
                report.mark(
                        visit.zone,
                        pinning == null
                                ? GranuleOutcome.Kind.DEAD
                                : GranuleOutcome.Kind.WITHOUT_KEY,
                        pinning == null
                                ? GranuleOutcome.NO_FILTER
                                : report.filters().indexOf(pinning));
            }
            Visit judged = dead ? null : request.skipping() ? judge(visit) : visit;
            if (judged == null) {
                report.passedRows.addAndGet(visit.zone.storedRows());
            } else if (judged.zone instanceof PartsZone || judged.zone.level > 0) {
                judged.zone
                        .children()
                        .reversed()
                        .forEach(child -> enqueue(child, judged.undecided));
            } else if (judged.undecided != 0
                    && request.skipping()
                    && request.goal() instanceof Goal.FewRows few
                    && few.anyWillDo()) {
                deferred.add(judged);
            } else {
                return judged;
            }
        }
        return deferred.poll();
    }

    private void enqueue(TableZone zone, long undecided) {
        frontier.add(new Visit(zone, undecided, ranking == null ? null : ranking.promise(zone)));
    }

    /// The visit with the filters that are still undecided, or `null` if the zone is dealt with.
    private @Nullable Visit judge(Visit visit) {
        TableZone zone = visit.zone;
        long undecided = 0;
        for (int i = 0; visit.undecided != 0 && i < report.filters().size(); i++) {
            if ((visit.undecided & Morsel.bit(i)) != 0) {
                ScanReport.FilterReport filter = report.filters().get(i);
                Verdict verdict = filter.verdicts.verdict(zone);
                for (IndexUse use : facts.indexUses()) {
                    use.judged(verdict == Verdict.NEVER ? zone.storedRows() : 0);
                }
                if (verdict == Verdict.NEVER) {
                    skip(zone, i);
                    return null;
                }
                undecided |= verdict == Verdict.MAYBE ? Morsel.bit(i) : 0;
            }
        }
        int remembered =
                undecided != 0 && recall != null && zone instanceof GranulesZone granules
                        ? recall.rulingOut(granules)
                        : GranuleOutcome.NO_FILTER;
        if (remembered != GranuleOutcome.NO_FILTER) {
            report.filters().get(remembered).rememberedGranules.addAndGet(zone.granules());
            skip(zone, remembered);
            return null;
        }
        if (undecided == 0
                && request.goal() instanceof Goal.Totals totals
                && totals.answer().test(zone)) {
            report.answeredParts.addAndGet(zone.parts());
            report.answeredGranules.addAndGet(zone.granules());
            report.mark(zone, GranuleOutcome.Kind.ANSWERED, GranuleOutcome.NO_FILTER);
            if (zone instanceof GranulesZone granules) {
                report.select(granules.partIndex());
            }
            return null;
        }
        return new Visit(zone, undecided, visit.promise);
    }

    private void skip(TableZone zone, int filter) {
        // Several shares may lie in one zone, and each counts only its own granules.
        List<TableZone> inside =
                isShare && zone.rows() < zone.storedRows() ? zone.children() : List.of();
        if (inside.isEmpty()) {
            report.filters().get(filter).skippedParts.addAndGet(zone.parts());
            report.filters().get(filter).skippedGranules.addAndGet(zone.granules());
            report.mark(zone, GranuleOutcome.Kind.RULED_OUT, filter);
        }
        for (TableZone child : inside) {
            if (child.rows() > 0) {
                skip(child, filter);
            }
        }
    }

    private Morsel select(Visit visit) {
        GranulesZone granule = (GranulesZone) visit.zone;
        report.select(granule.partIndex());
        report.selectedGranules.incrementAndGet();
        report.mark(granule, GranuleOutcome.Kind.COUNTED, GranuleOutcome.NO_FILTER);
        report.passedRows.addAndGet(granule.storedRows());
        for (int i = 0; i < report.filters().size(); i++) {
            if ((visit.undecided & Morsel.bit(i)) != 0) {
                report.filters().get(i).undecidedGranules.incrementAndGet();
            }
        }
        return granule.morsel(visit.undecided);
    }
}
