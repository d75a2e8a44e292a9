package io.coppice.engine.projection;

import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.Phase;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.source.StoredSource;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.projection.Projection;
import io.coppice.storage.projection.ProjectionPart;
import io.coppice.storage.scan.CertainRows;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// One way to do a scan's work, or that of the aggregation above it, with one projection. What the
/// projection's files do not cover is read from the table, in the same snapshot:
///
/// ```text
/// Aggregate: merge the states
///   Union
///     Aggregate: states of the projection's groups  <-  Scan: the projection
///     Aggregate: states of the rows                 <-  Scan: memtables, new parts, stretches with marks
/// ```
final class ProjectedRead {
    private final Projection projection;
    private final Plan.Scan scan;
    private final Plan.@Nullable Aggregate aggregate;
    private final StoredSource source;
    private final QueryContext context;
    private final ProjectionUses uses;
    private final Restatement restatement;
    private final List<Expression> conjuncts = new ArrayList<>();

    /// Filters that the projection cannot answer. It serves only rows that are known to pass them.
    private final List<Expression> unanswered = new ArrayList<>();

    private final List<Assignment> keys = new ArrayList<>();
    private final List<AggregateCall> calls = new ArrayList<>();

    /// @param projected the scan of the projection
    /// @param rest that of the table, unless nothing is left
    record Scans(Plan.Scan projected, Plan.@Nullable Scan rest) {}

    private ProjectedRead(
            Projection projection,
            Plan.Scan scan,
            Plan.@Nullable Aggregate aggregate,
            QueryContext context) {
        this.projection = projection;
        this.scan = scan;
        this.aggregate = aggregate;
        this.context = context;
        source = (StoredSource) scan.table();
        uses = ProjectionUses.of(context);
        restatement = new Restatement(projection, source.toTable(scan), uses);
    }

    /// It is `null` unless the projection holds all that the query needs.
    ///
    /// @param aggregate the operator above the scan, if it is one
    static @Nullable ProjectedRead of(
            Projection projection,
            Plan.Scan scan,
            Plan.@Nullable Aggregate aggregate,
            QueryContext context) {
        ProjectedRead read = new ProjectedRead(projection, scan, aggregate, context);
        return read.restate() ? read : null;
    }

    private boolean restate() {
        for (Expression conjunct : scan.conjuncts()) {
            Expression restated = restatement.of(conjunct);
            (restated == null ? unanswered : conjuncts).add(restated == null ? conjunct : restated);
        }
        if (!projection.isGrouped()) {
            return scan.output().stream().allMatch(column -> restatement.of(column) != null);
        }
        if (aggregate == null) {
            return false;
        }
        for (Assignment key : aggregate.keys()) {
            Expression restated = restatement.ofCompared(key.value());
            if (restated == null) {
                return false;
            }
            keys.add(new Assignment(key.target(), restated));
        }
        aggregate.calls().stream()
                .flatMap(call -> Stream.ofNullable(restatement.of(call)))
                .forEach(calls::add);
        return calls.size() == aggregate.calls().size();
    }

    Projection projection() {
        return projection;
    }

    boolean answersAllFilters() {
        return unanswered.isEmpty();
    }

    /// Whether some filter is on a key, so that the projection's order may let it skip.
    boolean filtersByKey() {
        return conjuncts.stream()
                .flatMap(conjunct -> conjunct.columns().stream())
                .anyMatch(column ->
                        requireNonNull(restatement.sources().get(column))
                                < projection.keys().size());
    }

    /// Divides the table's rows, or gives `null` if the projection covers none.
    @Nullable Scans divide(String name) {
        TableVersion table = source.table();
        Map<Long, RoaringBitmap> certain =
                unanswered.isEmpty()
                        ? null
                        : CertainRows.of(
                                table,
                                unanswered.stream().map(source.toTable(scan)).toList(),
                                context::checkAlive);
        List<Part> projected = new ArrayList<>();
        List<Part> rest = new ArrayList<>();
        for (Part part : table.parts()) {
            RoaringBitmap eligible = certain == null ? null : certain.get(part.entry().id());
            ProjectionPart.Share share =
                    part instanceof DiskPart file && (certain == null || eligible != null)
                            ? share(file, eligible)
                            : null;
            if (share != null) {
                projected.add(share.projected());
            }
            if (share == null || share.covered().getLongCardinality() < part.entry().rows()) {
                rest.add(share == null ? part : part.withMarks(share.covered(), part.touched()));
            }
        }
        if (projected.isEmpty()) {
            return null;
        }
        List<Column> output =
                projection.isGrouped()
                        ? Stream.concat(
                                        Assignment.values(keys).stream(),
                                        calls.stream().flatMap(call -> call.inputs().stream()))
                                .flatMap(value -> value.columns().stream())
                                .distinct()
                                .toList()
                        : scan.output();
        Map<Column, Integer> sources = new HashMap<>(restatement.sources());
        sources.keySet()
                .removeIf(column ->
                        !output.contains(column)
                                && conjuncts.stream()
                                        .noneMatch(
                                                conjunct -> conjunct.columns().contains(column)));
        TableVersion others = table.withParts(rest);
        return new Scans(
                new Plan.Scan(
                        source.projected(name, projection, projected), output, sources, conjuncts),
                others.parts().isEmpty()
                        ? null
                        : new Plan.Scan(
                                source.leftOver(others),
                                scan.output(),
                                scan.sources(),
                                scan.conjuncts()));
    }

    private ProjectionPart.@Nullable Share share(DiskPart part, @Nullable RoaringBitmap eligible) {
        SideFile file = part.sideFiles().find(projection.fileName());
        ProjectionPart opened =
                file == null || !uses.pin(file) ? null : ProjectionPart.open(part, file);
        if (file != null && opened != null && !opened.agreesWith(source.table().schema())) {
            file.noteDamage();
            return null;
        }
        return opened == null ? null : opened.share(part, eligible);
    }

    /// What takes the place of the aggregation, if there is one, and else of the scan.
    Plan plan(Scans scans) {
        Plan.Scan rest = scans.rest;
        if (!projection.isGrouped()) {
            Plan rows =
                    rest == null
                            ? scans.projected
                            : new Plan.Union(List.of(scans.projected, rest), scan.output());
            return aggregate == null ? rows : aggregate.mapInputs(_ -> rows);
        }
        if (rest == null) {
            return new Plan.Aggregate(scans.projected, keys, calls);
        }
        Plan.Aggregate whole = requireNonNull(aggregate);
        List<Column> states =
                calls.stream()
                        .map(call ->
                                uses.newColumn(
                                        "state of " + call.target().name(),
                                        new Phase(call.function(), true).type()))
                        .toList();
        List<Column> groups = Assignment.targets(keys);
        return new Plan.Aggregate(
                new Plan.Union(
                        List.of(
                                new Plan.Aggregate(scans.projected, keys, toStates(calls, states)),
                                new Plan.Aggregate(
                                        rest, whole.keys(), toStates(whole.calls(), states))),
                        Plans.concat(groups, states)),
                Assignment.identities(groups),
                IntStream.range(0, states.size())
                        .mapToObj(
                                i -> Restatement.merging(whole.calls().get(i), states.get(i), null))
                        .toList());
    }

    private static List<AggregateCall> toStates(List<AggregateCall> calls, List<Column> states) {
        return IntStream.range(0, calls.size())
                .mapToObj(i ->
                        new AggregateCall(
                                states.get(i),
                                new Phase(calls.get(i).function(), true),
                                calls.get(i).arguments(),
                                calls.get(i).condition()))
                .toList();
    }
}
