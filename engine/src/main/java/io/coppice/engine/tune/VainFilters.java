package io.coppice.engine.tune;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.storage.index.PartIndex;
import io.coppice.storage.scan.Goal;
import io.coppice.storage.scan.NarrowRanges;
import io.coppice.storage.scan.ScanReport;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// The filters that have lately read granules in vain, until the tuner's thread looks into them. A
/// query only drops its filter here, which costs it next to nothing.
final class VainFilters {
    private static final int LEAST_GRANULES = 8;

    /// A filter must be to blame for one in so many of the granules that its scan had to read.
    private static final int LEAST_SHARE = 4;

    // So one frequent query cannot crowd out the others.
    private static final int MOST_ALIKE = 12;
    private static final int MOST_SUBJECTS = 64;

    private final Map<Subject, List<Sighting>> pending = new HashMap<>();

    private record Subject(long tableId, Set<Column> columns) {}

    /// @param isKey whether it is no filter, but the computed key of a top-k
    record Sighting(long tableId, Expression expression, boolean isKey, long vainRows) {
        List<PartIndex> candidates() {
            return isKey ? IndexCandidates.ofKey(expression) : IndexCandidates.of(expression);
        }
    }

    /// What the memory of filters skipped counts as read, since other constants would read it.
    void add(ScanReport scan) {
        TableVersion table = scan.request().table();
        long matching = scan.readGranules() - scan.vainGranules();
        if (scan.request().goal() instanceof Goal.FirstRows first
                && first.keys().getFirst() instanceof Call key
                && matching >= LEAST_GRANULES
                && matching > scan.unvisitedGranules()) {
            add(
                    new Sighting(
                            table.id(),
                            key,
                            true,
                            matching * (table.rows() / scan.totalGranules())));
        }
        long needed = scan.readGranules();
        for (ScanReport.FilterReport filter : scan.filters()) {
            needed += filter.rememberedGranules();
        }
        for (ScanReport.FilterReport filter : scan.filters()) {
            long vain = filter.emptiedGranules() + filter.rememberedGranules();
            if (vain >= LEAST_GRANULES && vain * LEAST_SHARE >= needed) {
                add(
                        new Sighting(
                                table.id(),
                                NarrowRanges.listed(
                                        filter.expression(), scan.request().conjuncts()),
                                false,
                                vain * (table.rows() / scan.totalGranules())));
            }
        }
    }

    private synchronized void add(Sighting sighting) {
        Subject subject = new Subject(sighting.tableId, sighting.expression.columns());
        if (pending.size() < MOST_SUBJECTS || pending.containsKey(subject)) {
            List<Sighting> alike = pending.computeIfAbsent(subject, _ -> new ArrayList<>());
            if (alike.size() < MOST_ALIKE) {
                alike.add(sighting);
            }
        }
    }

    synchronized List<Sighting> takeAll() {
        List<Sighting> all = pending.values().stream().flatMap(List::stream).toList();
        pending.clear();
        return all;
    }
}
