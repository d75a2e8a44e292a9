package io.coppice.engine.advise;

import io.coppice.core.expression.Column;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.storage.table.TableVersion;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Says which layout would let some queries read less of a table. It changes nothing.
///
/// The queries' scans become a [Workload], and the table's own statistics tell what that reads now.
/// A [Search] then puts a [Sample] in the order of one candidate key after another, and has the
/// scan's own evaluator judge the filters over it. A change is advised if it saves enough to be
/// worth a rewrite.
public final class Advisor {
    /// A change must save this share of the rows read, and a granule for each scan.
    private static final double LEAST_SAVING = 1.0 / 3;

    /// A query is worse off if it reads this many times as much, and a granule more.
    private static final double WORSE = 1.5;

    private static final int MOST_OF_A_KIND = 3;
    private static final int MOST_WORSE_QUERIES = 10;

    private final TableVersion table;
    private final QueryContext context;
    private final int sampleRows;

    public Advisor(TableVersion table, QueryContext context) {
        this(table, context, Sample.rowsFor(table));
    }

    Advisor(TableVersion table, QueryContext context, int sampleRows) {
        this.table = table;
        this.context = context;
        this.sampleRows = sampleRows;
    }

    /// The changes that are worth making, the best first, or else one row that says why there is
    /// none. Warnings follow.
    ///
    /// @param seen those of other tables are passed over
    /// @param alterable whether ALTER TABLE may change this table at all
    public List<Advice> advise(List<SeenScan> seen, boolean alterable) {
        context.checkAlive();
        if (table.liveRows() == 0) {
            return List.of(
                    Advice.remark(
                            Advice.Kind.NONE, "The table has no rows to try a layout on.", 0));
        }
        Workload workload = Workload.of(table, seen, context);
        List<Column> columns =
                Stream.concat(
                                workload.columns(),
                                table.schema().orderBy().stream()
                                        .flatMap(key -> key.expression().columns().stream()))
                        .distinct()
                        .toList();
        long now = workload.rowsNow();
        try (Sample sample =
                columns.isEmpty() ? null : new Sample(table, columns, sampleRows, context)) {
            List<Advice> rows = new ArrayList<>();
            if (sample == null
                    || workload.accesses().stream()
                            .allMatch(access -> access.filters().isEmpty())) {
                rows.add(
                        Advice.remark(
                                Advice.Kind.NONE,
                                "No query that filters this table is known. Run the usual ones first, or name one with FOR 'query'.",
                                now));
            } else if (!alterable) {
                rows.add(
                        Advice.remark(
                                Advice.Kind.NONE,
                                "ALTER TABLE cannot change this table, so no other layout was tried.",
                                now));
            } else {
                rows.addAll(changes(workload, sample));
            }
            Warnings.of(table, sample)
                    .forEach(warning -> rows.add(Advice.remark(Advice.Kind.WARNING, warning, now)));
            return rows;
        }
    }

    private List<Advice> changes(Workload workload, Sample sample) {
        Layouts layouts = new Layouts(table);
        List<Search.Forecast> tried = new Search(layouts, workload, sample, context).run();
        long now = workload.rowsNow();
        double enough =
                Math.max(
                        LEAST_SAVING * (double) now,
                        workload.runs() * table.schema().granularity());
        List<Advice> rows = new ArrayList<>();
        for (Search.Forecast forecast : tried) {
            if ((double) (now - forecast.total()) >= enough
                    && rows.stream()
                                    .filter(row -> row.kind() == forecast.candidate().kind())
                                    .count()
                            < MOST_OF_A_KIND) {
                rows.add(advice(forecast, workload));
            }
        }
        if (!rows.isEmpty()) {
            return rows;
        }
        String reads =
                "the queries read "
                        + share(now, workload)
                        + " of the table, and no change that was tried would save enough to be worth a rewrite.";
        return List.of(
                layouts.canReorder()
                        ? Advice.remark(Advice.Kind.GOOD, "The layout is good: " + reads, now)
                        : Advice.remark(
                                Advice.Kind.GOOD,
                                "The layout is as good as it can be made, since this engine's sort key cannot change: "
                                        + reads,
                                now));
    }

    private Advice advice(Search.Forecast forecast, Workload workload) {
        List<Access> accesses = workload.accesses();
        IntToDoubleFunction loss = i -> forecast.rows().get(i) - (double) accesses.get(i).rowsNow();
        List<Integer> byLoss =
                IntStream.range(0, accesses.size())
                        .boxed()
                        .sorted(
                                Comparator.<Integer>comparingDouble(
                                                i -> accesses.get(i).runs() * loss.applyAsDouble(i))
                                        .reversed())
                        .toList();
        List<String> worse =
                byLoss.stream()
                        .filter(i ->
                                loss.applyAsDouble(i)
                                        >= Math.max(
                                                table.schema().granularity(),
                                                (WORSE - 1) * (double) accesses.get(i).rowsNow()))
                        .map(i -> accesses.get(i).query())
                        .distinct()
                        .limit(MOST_WORSE_QUERIES)
                        .toList();
        Map<String, Double> lossByColumns =
                byLoss.stream()
                        .collect(
                                Collectors.groupingBy(
                                        i -> accesses.get(i).filteredColumns(),
                                        TreeMap::new,
                                        Collectors.summingDouble(i ->
                                                accesses.get(i).runs() * loss.applyAsDouble(i))));
        String helped =
                Collections.min(lossByColumns.entrySet(), Map.Entry.comparingByValue()).getKey();
        Candidate candidate = forecast.candidate();
        return new Advice(
                candidate.kind(),
                candidate.statement(),
                candidate.what()
                        + " would let the queries read "
                        + share(forecast.total(), workload)
                        + " of the table instead of "
                        + share(workload.rowsNow(), workload)
                        + "."
                        + (lossByColumns.size() == 1 || helped.isEmpty()
                                ? ""
                                : " Those that filter on " + helped + " gain most."),
                workload.rowsNow(),
                forecast.total(),
                worse,
                table.parts().stream().mapToLong(part -> part.entry().bytes()).sum());
    }

    /// What the average scan reads, as a percentage of two digits.
    private String share(long rows, Workload workload) {
        return new BigDecimal(
                                100 * (double) rows / workload.runs() / (double) table.rows(),
                                new MathContext(2))
                        .stripTrailingZeros()
                        .toPlainString()
                + "%";
    }
}
