package io.coppice.engine.inspect;

import io.coppice.core.expression.Column;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.TableProperties;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.pipeline.Source;
import io.coppice.engine.projection.ProjectionPlanner;
import io.coppice.engine.querylog.ScanAccount;
import io.coppice.engine.schedule.Progress;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.source.RestrictedTable;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.statement.StatementContext;
import io.coppice.engine.statement.Structures;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.scan.ScanReport;
import io.coppice.storage.schema.TableDefinition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;

/// EXPLAIN, which shows a plan with what statistics leave of each table, and EXPLAIN ANALYZE, which
/// runs it and shows what happened.
final class Explanation {
    private Explanation() {}

    static void explain(Statement.Explain explain, StatementContext context) {
        QueryContext query = context.query();
        Plan plan = ProjectionPlanner.apply(context.binder().plan(explain.query()).plan(), query);
        if (explain.estimate()) {
            estimate(plan, context);
            return;
        }
        AtomicLong rows = new AtomicLong();
        if (explain.analyze()) {
            new Executor(query).run(plan, () -> (batch, _) -> rows.addAndGet(batch.rows()));
        }
        Function<Plan.Scan, List<String>> details =
                scan ->
                        details(
                                scan.table() instanceof RestrictedTable table
                                        ? table.underlying(scan)
                                        : scan,
                                explain.analyze(),
                                query);
        List<String> lines = new ArrayList<>(PlanPrinter.lines(plan, details));
        int number = 1;
        for (Plan subquery : context.subqueries()) {
            lines.add("Subquery " + number++);
            PlanPrinter.lines(subquery, details).forEach(line -> lines.add("  " + line));
        }
        if (explain.analyze()) {
            Progress progress = query.progress();
            lines.add(
                    String.format(
                            Locale.ROOT,
                            "Result: %d rows in %.3f ms, from %d rows and %d bytes read",
                            rows.get(),
                            (double) progress.elapsed().toNanos() / 1e6,
                            progress.rowsRead(),
                            progress.bytesRead()));
        }
        context.results().answerText(List.of("explain"), lines.stream().map(List::of).toList());
    }

    /// A row for each scan of a stored table, with what statistics leave of it.
    private static void estimate(Plan plan, StatementContext context) {
        List<Field> fields =
                Structures.of(
                        "database String, table String, parts UInt64, rows UInt64, marks UInt64");
        List<VectorBuilder> columns =
                fields.stream().map(field -> new VectorBuilder(field.type(), 1)).toList();
        Deque<Plan> open = new ArrayDeque<>(List.of(plan));
        while (!open.isEmpty()) {
            Plan next = open.pop();
            next.inputs().reversed().forEach(open::push);
            if (next instanceof Plan.Scan given) {
                Plan.Scan scan =
                        given.table() instanceof RestrictedTable table
                                ? table.underlying(given)
                                : given;
                if (scan.table() instanceof StoredSource source) {
                    AtomicLong rows = new AtomicLong();
                    ScanReport report =
                            source.survey(
                                    scan, context.query(), morsel -> rows.addAndGet(morsel.rows()));
                    columns.get(0).appendString(source.table().definition().database());
                    columns.get(1).appendString(source.table().definition().name());
                    columns.get(2).appendLong(report.selectedParts());
                    columns.get(3).appendLong(rows.get());
                    columns.get(4).appendLong(report.selectedGranules());
                }
            }
        }
        context.results()
                .answer(
                        fields,
                        out ->
                                out.accept(
                                        new Batch(
                                                columns.stream().map(VectorBuilder::build).toList(),
                                                columns.getFirst().size())));
    }

    private static List<String> details(Plan.Scan scan, boolean ran, QueryContext query) {
        return !(scan.table() instanceof StoredSource source)
                ? ((Source) scan.table()).details()
                : Stream.concat(
                                source.isProjection()
                                        ? Stream.empty()
                                        : segmentFilter(scan, source),
                                (ran ? account(scan, query) : survey(source.survey(scan, query)))
                                        .stream())
                        .toList();
    }

    /// The conjuncts on the event-time key, as far as each of its columns in turn has one.
    private static Stream<String> segmentFilter(Plan.Scan scan, StoredSource source) {
        TableDefinition table = source.table().definition();
        List<String> matched = new ArrayList<>();
        for (Column key :
                TableProperties.eventTimeColumns(
                        Declarations.syntax(table), table.schema().columns())) {
            Integer place = table.schema().columns().indexOf(key);
            List<String> own =
                    scan.conjuncts().stream()
                            .filter(conjunct ->
                                    conjunct.columns().size() == 1
                                            && place.equals(
                                                    scan.sources()
                                                            .get(
                                                                    conjunct.columns()
                                                                            .iterator()
                                                                            .next())))
                            .map(PlanPrinter::text)
                            .toList();
            if (own.isEmpty()) {
                break;
            }
            matched.addAll(own);
        }
        return matched.isEmpty()
                ? Stream.empty()
                : Stream.of("Segment Filter: " + String.join(" AND ", matched));
    }

    private static List<String> survey(ScanReport report) {
        return List.of(
                "Parts: " + report.selectedParts() + "/" + report.totalParts(),
                "Granules: "
                        + (report.selectedGranules() + report.answeredGranules())
                        + "/"
                        + report.totalGranules());
    }

    @SuppressWarnings("ReferenceEquality") // Two equal nodes of a plan are still two scans.
    private static List<String> account(Plan.Scan scan, QueryContext query) {
        List<String> lines =
                query.scans().stream()
                        .filter(run -> run.plan() == scan)
                        .flatMap(run -> ScanAccount.of(run.report()).lines().stream())
                        .toList();
        return lines.isEmpty() ? List.of("Not run: the result did not need it") : lines;
    }
}
