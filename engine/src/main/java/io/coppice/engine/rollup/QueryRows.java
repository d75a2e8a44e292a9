package io.coppice.engine.rollup;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.vector.Batch;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.pipeline.Source;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.optimise.Optimiser;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Rewrites;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The result of a plan that was bound apart from the query that reads it, as a table.
final class QueryRows implements Source {
    private final String name;
    private final Query query;
    private final long estimatedRows;
    private final @Nullable Shape shape;
    private final Audience audience;

    private QueryRows(
            String name,
            Query query,
            long estimatedRows,
            @Nullable Shape shape,
            Audience audience) {
        this.name = name;
        this.query = query;
        this.estimatedRows = estimatedRows;
        this.shape = shape;
        this.audience = audience;
    }

    /// @param query optimised
    static QueryRows ofQuery(String name, Query query, Audience audience) {
        return new QueryRows(
                name, query, (long) Optimiser.estimatedRows(query.plan()), null, audience);
    }

    /// The reader's conditions reach the stored groups, and skip there.
    static QueryRows ofGroups(TableVersion view, ViewQuery.Incremental bound, Audience audience) {
        return new QueryRows(
                view.definition().qualifiedName(),
                new Query(StoredGroups.read(bound.shape(), view), bound.names()),
                view.liveRows(),
                bound.shape(),
                audience);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public List<TableColumn> columns() {
        return query.fields().stream()
                .map(field -> new TableColumn(field.name(), field.type(), false))
                .toList();
    }

    @Override
    public long estimatedRows() {
        return estimatedRows;
    }

    @Override
    public boolean isStored() {
        return shape != null;
    }

    @Override
    public List<String> details() {
        return List.of(shape == null ? "runs the view's query" : "reads the view's stored groups");
    }

    @Override
    public void scan(Plan.Scan scan, ScanHints hints, QueryContext context, Supplier<Sink> sinks) {
        List<Column> own = query.plan().output();
        Function<Column, Expression> inside =
                column -> own.get(requireNonNull(scan.sources().get(column)));
        // A condition that can fail must not meet a group that the view does not show.
        List<Expression> early =
                shape == null
                        ? List.of()
                        : scan.conjuncts().stream().takeWhile(Expression::movable).toList();
        List<Expression> late = scan.conjuncts().subList(early.size(), scan.conjuncts().size());
        Set<Column> needed = Rewrites.columns(Plans.concat(scan.output(), late));
        List<Column> layout = List.copyOf(needed);
        Expressions make = shape == null ? new Expressions(context.functions()) : shape.make();
        Plan rows =
                new Plan.Project(
                        Plan.Filter.over(
                                query.plan(),
                                early.stream().map(value -> value.substitute(inside)).toList()),
                        layout.stream().map(column -> make.assign(inside.apply(column))).toList());
        Plan plan =
                shape == null
                        ? rows
                        : Optimiser.optimise(
                                rows, make.context(), shape.isStandard(), context::checkAlive);
        // What the reader's own operators throw is not the view's failure.
        Set<Throwable> ofReader = ConcurrentHashMap.newKeySet();
        Supplier<Sink> readers =
                () ->
                        new Watched(
                                Sinks.filter(
                                        late,
                                        layout,
                                        Sinks.project(scan.output(), layout, sinks.get())),
                                ofReader);
        try {
            if (shape != null || audience.mayKnowCauses()) {
                new Executor(context).run(plan, readers);
            } else {
                // The query log and the progress would tell of tables that the reader may not see.
                Plan _ =
                        context.concealing(() -> {
                            new Executor(context).run(plan, readers);
                            return plan;
                        });
            }
        } catch (CoppiceException failure) {
            throw ofReader.contains(failure) ? failure : audience.explained(failure);
        }
    }

    private record Watched(Sink next, Set<Throwable> failures) implements Sink {
        @Override
        public void accept(Batch batch, Worker worker) {
            try {
                next.accept(batch, worker);
            } catch (CoppiceException failure) {
                failures.add(failure);
                throw failure;
            }
        }
    }
}
