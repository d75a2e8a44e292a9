package io.coppice.engine.projection;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.engine.aggregate.Aggregation;
import io.coppice.engine.catalog.DeclaredProjections;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.schedule.ProjectionOptions;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.source.RestrictedTable;
import io.coppice.engine.source.StoredSource;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.storage.projection.Projection;
import io.coppice.storage.table.TableVersion;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The last rewrite of a plan, just before it runs: each scan of a stored table reads from the
/// projection that leaves it the fewest rows, if any leaves fewer than the table does. The rows are
/// counted by walking the statistics, as the scans themselves will.
public final class ProjectionPlanner {
    private final QueryContext context;
    private final ProjectionOptions options;
    private boolean readsTable;

    private record Choice(
            ProjectedRead read, ProjectedRead.Scans scans, long rows, boolean winsTie) {}

    private ProjectionPlanner(QueryContext context) {
        this.context = context;
        options = context.options().projections();
    }

    /// Applying it again changes nothing.
    public static Plan apply(Plan plan, QueryContext context) {
        ProjectionPlanner planner = new ProjectionPlanner(context);
        if (!context.options().skipping() || !planner.options.used()) {
            return plan;
        }
        Plan rewritten = planner.visit(plan);
        String name = planner.options.forcedName();
        if (planner.readsTable && !name.isEmpty() && !ProjectionUses.of(context).hasSuited(name)) {
            throw new CoppiceException(
                    ErrorCode.INCORRECT_DATA,
                    "No projection "
                            + name
                            + " suits the query, which force_optimize_projection_name asks for");
        }
        return rewritten;
    }

    private Plan visit(Plan plan) {
        return switch (plan) {
            case Plan.Scan scan -> choose(scan, null, null);
            case Plan.Aggregate aggregate when aggregate.input() instanceof Plan.Scan scan ->
                    choose(scan, aggregate, null);
            case Plan.Sort sort when sort.limit() >= 0 && sort.input() instanceof Plan.Scan scan ->
                    sort.mapInputs(_ -> choose(scan, null, sort.keys().getFirst().value()));
            default -> plan.mapInputs(this::visit);
        };
    }

    /// @param rankedBy what the first few rows are wanted by, if they are
    private Plan choose(
            Plan.Scan written, Plan.@Nullable Aggregate aggregate, @Nullable Expression rankedBy) {
        Plan unchanged = aggregate == null ? written : aggregate;
        Plan.Scan scan =
                written.table() instanceof RestrictedTable restricted
                        ? restricted.underlying(written)
                        : written;
        if (!(scan.table() instanceof StoredSource source)
                || source.isDivided()
                || source.findsRowsToMark()) {
            return unchanged;
        }
        readsTable = true;
        TableVersion table = source.table();
        Expression leading = rankedBy == null ? null : source.toTable(scan).apply(rankedBy);
        boolean suited = false;
        Choice best = null;
        for (Projection projection :
                source.mayProject(scan) ? candidates(table) : List.<Projection>of()) {
            ProjectedRead read = ProjectedRead.of(projection, scan, aggregate, context);
            if (read == null) {
                continue;
            }
            String name = name(table, projection);
            boolean forced =
                    options.forcedName().isEmpty()
                            ? options.forced()
                            : options.forcedName().equals(name);
            boolean ranks =
                    !projection.isGrouped()
                            && projection.keys().getFirst().equals(leading)
                            && table.schema().sortExpressions().indexOf(leading) != 0;
            ProjectedRead.Scans scans =
                    projection.isGrouped() || read.filtersByKey() || ranks
                            ? read.divide(name)
                            : null;
            if (scans != null || read.answersAllFilters()) {
                suited = true;
                ProjectionUses.of(context).noteSuited(name);
            }
            if (scans != null) {
                long rows =
                        forced && !options.forcedName().isEmpty()
                                ? -1
                                : rows(scans, aggregate, best == null ? Long.MAX_VALUE : best.rows);
                best =
                        best == null || rows < best.rows
                                ? new Choice(read, scans, rows, ranks)
                                : best;
            }
        }
        // Statistics that answer a query stand for ClickHouse's implicit projections.
        if (options.forced() && !suited && rows(scan, aggregate, 1) > 0) {
            throw new CoppiceException(
                    ErrorCode.PROJECTION_NOT_USED,
                    "No projection of "
                            + source.name()
                            + " suits the query, which force_optimize_projection asks for");
        }
        if (best != null
                && (options.forcesAny()
                        || rows(scan, aggregate, best.rows + 1)
                                > best.rows - (best.winsTie ? 1 : 0))) {
            ProjectionUses.of(context)
                    .noteSaving(table.id(), best.read.projection(), saved(table, best.scans));
            return best.read.plan(best.scans);
        }
        if (aggregate != null && best == null && source.mayProject(scan)) {
            ProjectionUses.of(context).noteUnserved(scan, aggregate);
        }
        return unchanged;
    }

    /// Those that have files. A query that insists on one is content with its declaration, since
    /// the table's rows may all be in memtables.
    private Collection<Projection> candidates(TableVersion table) {
        return options.forcesAny()
                ? new LinkedHashSet<>(
                        Plans.concat(
                                List.copyOf(DeclaredProjections.of(table.definition()).values()),
                                table.projections()))
                : table.projections();
    }

    /// Its declared name, or else that of its files.
    public static String name(TableVersion table, Projection projection) {
        return DeclaredProjections.of(table.definition()).entrySet().stream()
                .filter(declared -> declared.getValue().equals(projection))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElseGet(() ->
                        "tuned_"
                                + projection
                                        .fileName()
                                        .substring(0, projection.fileName().indexOf('.')));
    }

    private long rows(ProjectedRead.Scans scans, Plan.@Nullable Aggregate aggregate, long enough) {
        return rows(scans.projected(), null, enough)
                + (scans.rest() == null ? 0 : rows(scans.rest(), aggregate, enough));
    }

    /// How many rows a scan would read. It stops counting at `enough`.
    private long rows(Plan.Scan scan, Plan.@Nullable Aggregate aggregate, long enough) {
        ScanHints hints = aggregate == null ? ScanHints.ALL : Aggregation.forecast(aggregate);
        return ((StoredSource) scan.table()).rowsToRead(scan, hints, enough, context);
    }

    private static long saved(TableVersion table, ProjectedRead.Scans scans) {
        return table.liveRows()
                - scans.projected().table().estimatedRows()
                - (scans.rest() == null ? 0 : scans.rest().table().estimatedRows());
    }
}
