package io.coppice.storage.scan;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Expression;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.TableVersion;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// What one scan has done with its table's granules so far. It may be read while the scan runs.
public final class ScanReport {
    private final ScanRequest request;
    private final List<FilterReport> filters;
    private final List<IndexUse> indexes;
    private volatile long totalGranules;
    private final Map<Long, Integer> sharedGranules = new HashMap<>();
    private final BitSet selectedParts = new BitSet();
    private final Set<Part> readParts = new HashSet<>();
    final AtomicLong selectedGranules = new AtomicLong();
    final AtomicLong answeredParts = new AtomicLong();
    final AtomicLong answeredGranules = new AtomicLong();
    final AtomicLong deadGranules = new AtomicLong();
    final AtomicLong passedRows = new AtomicLong();
    final AtomicLong readGranules = new AtomicLong();
    final AtomicLong vainGranules = new AtomicLong();
    final AtomicLong readRows = new AtomicLong();
    final AtomicLong readBytes = new AtomicLong();

    // Both are set before the walk begins.
    private @Nullable Pinned pinned;
    private @Nullable ScanTrace trace;

    private record Pinned(TableVersion narrowed, int filter) {}

    /// What one conjunct or hint achieved.
    public static final class FilterReport {
        private final Expression expression;
        private final boolean hint;
        final FilterVerdicts verdicts;
        final AtomicLong skippedParts = new AtomicLong();
        final AtomicLong skippedGranules = new AtomicLong();
        final AtomicLong undecidedGranules = new AtomicLong();
        final AtomicLong emptiedGranules = new AtomicLong();
        final AtomicLong rememberedGranules = new AtomicLong();

        private FilterReport(Expression expression, boolean hint, FilterVerdicts verdicts) {
            this.expression = expression;
            this.hint = hint;
            this.verdicts = verdicts;
        }

        public Expression expression() {
            return expression;
        }

        /// Whether it was made at run time, from a join's other side.
        public boolean hint() {
            return hint;
        }

        /// The parts that it ruled out from memory.
        public long skippedParts() {
            return skippedParts.get();
        }

        /// All granules that it was the first to rule out, those of skipped parts too.
        public long skippedGranules() {
            return skippedGranules.get();
        }

        /// The selected granules for which statistics could not settle it.
        public long undecidedGranules() {
            return undecidedGranules.get();
        }

        /// The granules that were read, and in which it then dropped the last row.
        public long emptiedGranules() {
            return emptiedGranules.get();
        }

        /// Those of the skipped granules that an earlier scan had read in vain.
        public long rememberedGranules() {
            return rememberedGranules.get();
        }

        public List<String> functionsWithoutRule() {
            return verdicts.functionsWithoutRule();
        }
    }

    ScanReport(ScanRequest request, Facts facts) {
        this.request = request;
        indexes = facts.indexUses();
        List<Expression> all = request.filters();
        filters =
                IntStream.range(0, all.size())
                        .mapToObj(i ->
                                new FilterReport(
                                        all.get(i),
                                        i >= request.conjuncts().size(),
                                        new FilterVerdicts(all.get(i), all.subList(0, i), facts)))
                        .toList();
        totalGranules = request.table().granulesBefore(totalParts());
    }

    void pin(TableVersion narrowed, int filter) {
        pinned = new Pinned(narrowed, filter);
    }

    /// Has the fate of each granule recorded. Call it before the first morsel is taken.
    public void startTrace() {
        trace = new ScanTrace(request.table());
        if (pinned != null) {
            trace.markOutside(
                    pinned.narrowed,
                    new GranuleOutcome(GranuleOutcome.Kind.WITHOUT_KEY, pinned.filter));
        }
    }

    public @Nullable ScanTrace trace() {
        return trace;
    }

    /// Each share of a memtable is cut into granules anew. They count one after another, and may
    /// come to more than the whole has.
    synchronized void shareMemtable(Part share) {
        long id = share.entry().id();
        int whole = requireNonNull(request.table().part(id)).summary().granules();
        int first = sharedGranules.getOrDefault(id, 0);
        int end = first + share.summary().granules();
        sharedGranules.put(id, end);
        totalGranules = totalGranules + Math.max(0, end - Math.max(first, whole));
        if (trace != null) {
            trace.place(share, first, end);
        }
    }

    void mark(TableZone zone, GranuleOutcome.Kind kind, int filter) {
        if (trace != null) {
            trace.mark(zone, new GranuleOutcome(kind, filter));
        }
    }

    synchronized void select(int part) {
        selectedParts.set(part);
    }

    synchronized void read(Part part) {
        readParts.add(part);
    }

    public ScanRequest request() {
        return request;
    }

    public List<FilterReport> filters() {
        return filters;
    }

    /// The indexes beside the parts that the scan could ask.
    public List<IndexUse> indexes() {
        return indexes;
    }

    public int totalParts() {
        return request.table().parts().size();
    }

    public long totalGranules() {
        return totalGranules;
    }

    /// The parts with a granule that was handed out to be read, or answered from statistics.
    public synchronized long selectedParts() {
        return selectedParts.cardinality() + answeredParts.get();
    }

    /// The granules that were handed out to be read.
    public long selectedGranules() {
        return selectedGranules.get();
    }

    public long answeredGranules() {
        return answeredGranules.get();
    }

    /// The granules that filters ruled out.
    public long skippedGranules() {
        return filters.stream().mapToLong(FilterReport::skippedGranules).sum();
    }

    /// The granules that were left out since all their rows are marked.
    public long deadGranules() {
        return deadGranules.get();
    }

    /// The granules that the scan never came to, since a limit or a top-k had its rows.
    public long unvisitedGranules() {
        return totalGranules
                - skippedGranules()
                - deadGranules()
                - answeredGranules()
                - selectedGranules();
    }

    /// The rows that are dealt with, in whichever way: the scan's progress.
    public long passedRows() {
        return passedRows.get();
    }

    public synchronized int readParts() {
        return readParts.size();
    }

    /// The granules from which any column data was read.
    public long readGranules() {
        return readGranules.get();
    }

    /// The granules that were read, and had no matching row.
    public long vainGranules() {
        return vainGranules.get();
    }

    public long readRows() {
        return readRows.get();
    }

    /// The stored bytes of the column data that was read.
    public long readBytes() {
        return readBytes.get();
    }
}
