package io.coppice.engine.tune;

import io.coppice.engine.catalog.TableSettings;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.table.TableVersion;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/// Decides what one table is to have. It builds nothing, and the [Tuner]'s lock guards it.
///
/// A structure that three queries asked for is built for the largest part. If by that measure it
/// fits the budget, it is kept. Otherwise it displaces only what is worth less than half as much,
/// so two workloads that take turns do not take turns in the budget.
final class TableTuning {
    static final double BUDGET_SHARE = 0.15;
    private static final int QUERIES_NEEDED = 3;
    private static final int ADVANTAGE_NEEDED = 2;
    private static final int MOST_DECISIONS = 128;
    private static final int MOST_KEPT = 32;

    /// What once lacked room comes back only with some to spare.
    private static final double SPARE_ROOM = 1.1;

    /// After a start, queries get this long to use what was built before it.
    private static final Duration GRACE = Duration.ofDays(1);

    private final Map<String, Decision> decisions = new LinkedHashMap<>();
    private final Instant loaded;

    TableTuning(List<Decision> stored, Instant now) {
        stored.forEach(decision -> decisions.put(decision.structure.fileName(), decision));
        loaded = now;
    }

    Collection<Decision> decisions() {
        return decisions.values();
    }

    void want(Structure structure, long vainRows, Instant now) {
        if (decisions.size() >= MOST_DECISIONS && !decisions.containsKey(structure.fileName())) {
            decisions.values().stream()
                    .filter(decision -> !decision.hasFiles())
                    .min(Comparator.comparing(decision -> decision.lastNeeded))
                    .ifPresent(decisions.values()::remove);
        }
        Decision decision =
                decisions.computeIfAbsent(structure.fileName(), _ -> new Decision(structure, now));
        // Once it is there, only what it saves speaks for it.
        if (decision.status != Decision.Status.KEPT) {
            decision.queries++;
            decision.newQueries++;
            decision.vainRows += vainRows;
            decision.gain(vainRows, now);
        }
    }

    void credit(String fileName, long savedRows, Instant now) {
        Decision decision = decisions.get(fileName);
        if (decision != null) {
            decision.uses++;
            decision.savedRows += savedRows;
            decision.gain(savedRows, now);
        }
    }

    /// Brings all decisions up to date with the table.
    ///
    /// @param declared the file names of what its definition asks for
    void review(TableVersion table, TableSettings settings, Set<String> declared, Instant now) {
        decisions
                .values()
                .removeIf(decision ->
                        !decision.structure.fits(table.schema())
                                || declared.contains(decision.structure.fileName()));
        Duration unused = settings.unusedTime();
        boolean graceOver = now.isAfter(loaded.plus(unused.compareTo(GRACE) < 0 ? unused : GRACE));
        List<DiskPart> parts = Parts.files(table);
        long rows = parts.stream().mapToLong(part -> part.entry().rows()).sum();
        for (Decision decision : decisions.values()) {
            boolean idle =
                    decision.status == Decision.Status.WATCHED
                            || decision.status == Decision.Status.DROPPED;
            if (!settings.tunesItself()
                    || (graceOver && now.isAfter(decision.lastNeeded.plus(unused)))) {
                decision.newQueries = 0;
                if (!idle) {
                    decision.become(
                            Decision.Status.DROPPED,
                            settings.tunesItself()
                                    ? "No query has gained by it for "
                                            + unused.toSeconds()
                                            + " seconds."
                                    : "The table has self_tuning = 0.",
                            now);
                }
            } else if (idle
                    ? decision.newQueries >= QUERIES_NEEDED && findsPlace(decision, now)
                    : decision.status == Decision.Status.TOO_LARGE
                            && rows > 2 * decision.measuredAtRows) {
                decision.become(Decision.Status.ON_TRIAL, "", now);
            }
            if (decision.hasFiles()) {
                measure(decision, parts, rows);
            }
        }
        share(budget(table), rows, parts, now);
    }

    /// Each structure costs time for each new part, so their number is limited too.
    private boolean findsPlace(Decision candidate, Instant now) {
        List<Decision> present = decisions.values().stream().filter(Decision::hasFiles).toList();
        if (present.size() < MOST_KEPT) {
            return true;
        }
        Decision least =
                Collections.min(present, Comparator.comparingDouble(each -> each.worth(now)));
        boolean wins = candidate.worth(now) >= ADVANTAGE_NEEDED * least.worth(now);
        if (wins) {
            least.become(
                    Decision.Status.DROPPED,
                    "A table has at most " + MOST_KEPT + ", and others save more.",
                    now);
        }
        return wins;
    }

    private static void measure(Decision decision, List<DiskPart> parts, long rows) {
        long covered =
                parts.stream()
                        .filter(part -> Parts.has(part, decision.structure))
                        .mapToLong(part -> part.entry().rows())
                        .sum();
        if (covered > 0) {
            decision.bytesPerRow =
                    decision.structure.isFutile(parts)
                            ? Double.POSITIVE_INFINITY
                            : (double) Parts.bytes(parts, decision.structure) / (double) covered;
            decision.measuredAtRows = rows;
        }
    }

    static long budget(TableVersion table) {
        return (long)
                (BUDGET_SHARE
                        * (double)
                                Parts.files(table).stream()
                                        .mapToLong(part -> part.entry().bytes())
                                        .sum());
    }

    /// Gives out the budget, by the sizes that the structures have once all parts are covered.
    private void share(long budget, long rows, List<DiskPart> parts, Instant now) {
        Comparator<Decision> byMerit =
                Comparator.comparingDouble(decision ->
                        decision.worth(now) / (decision.bytesPerRow + Double.MIN_NORMAL));
        List<Decision> kept =
                decisions.values().stream()
                        .filter(decision -> decision.status == Decision.Status.KEPT)
                        .sorted(byMerit)
                        .collect(Collectors.toCollection(ArrayList::new));
        double allowed = rows == 0 ? Double.POSITIVE_INFINITY : (double) budget / (double) rows;
        while (size(kept) > allowed) {
            refuse(kept.removeFirst(), rows, budget, now);
        }
        List<Decision> waiting =
                decisions.values().stream()
                        .filter(decision ->
                                decision.status == Decision.Status.TOO_LARGE
                                        ? rows > 0 && decision.newQueries > 0
                                        : decision.status == Decision.Status.ON_TRIAL
                                                && parts.stream()
                                                        .anyMatch(part ->
                                                                Parts.has(
                                                                        part, decision.structure)))
                        .sorted(byMerit.reversed())
                        .toList();
        for (Decision candidate : waiting) {
            double needed =
                    candidate.bytesPerRow
                            * (candidate.status == Decision.Status.TOO_LARGE ? SPARE_ROOM : 1);
            int displaced = 0;
            while (displaced < kept.size()
                    && size(kept.subList(displaced, kept.size())) + needed > allowed) {
                displaced++;
            }
            List<Decision> losers = kept.subList(0, displaced);
            if (needed <= allowed
                    && candidate.worth(now)
                            >= ADVANTAGE_NEEDED
                                    * losers.stream()
                                            .mapToDouble(loser -> loser.worth(now))
                                            .sum()) {
                losers.forEach(loser -> refuse(loser, rows, budget, now));
                losers.clear();
                candidate.become(Decision.Status.KEPT, "", now);
                kept.add(candidate);
                kept.sort(byMerit);
            } else if (candidate.status == Decision.Status.ON_TRIAL) {
                refuse(candidate, rows, budget, now);
            }
        }
    }

    /// In bytes for each row.
    private static double size(List<Decision> some) {
        return some.stream().mapToDouble(decision -> decision.bytesPerRow).sum();
    }

    private static void refuse(Decision decision, long rows, long budget, Instant now) {
        decision.become(
                Decision.Status.TOO_LARGE,
                Double.isInfinite(decision.bytesPerRow)
                        ? "It would not be far smaller than the table."
                        : "It needs about "
                                + (long) (decision.bytesPerRow * (double) rows)
                                + " bytes, which the table's budget of "
                                + budget
                                + " does not have to spare.",
                now);
    }
}
