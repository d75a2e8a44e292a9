package io.coppice.engine.operator;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.engine.aggregate.DistinctValues;
import io.coppice.engine.aggregate.LeadingGroups;
import io.coppice.engine.join.HashJoin;
import io.coppice.engine.pipeline.ReusedSinks;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.pipeline.Source;
import io.coppice.engine.projection.ProjectionPlanner;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.sort.Filling;
import io.coppice.engine.sort.FullSort;
import io.coppice.engine.sort.TopRows;
import io.coppice.engine.source.NumbersSource;
import io.coppice.engine.window.Windowing;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.SharedPlan;
import io.coppice.storage.scan.Goal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Runs a plan.
///
/// An operator that streams, such as a filter, wraps the sinks of the one above. One that must see
/// all its input first, such as a sort, runs that input to the end and then becomes a source
/// itself.
public final class Executor {
    private final QueryContext context;
    private final LongAdder beforeLimit = new LongAdder();
    private Plan.@Nullable Limit outermost;
    private @Nullable Plan counted;

    public Executor(QueryContext context) {
        this.context = context;
    }

    /// Hands the plan's rows to `consumer` in order, one batch at a time, on any of the query's
    /// threads. While it blocks, the query waits.
    public void stream(Plan plan, Consumer<Batch> consumer) {
        runWhole(
                plan,
                attached -> {
                    outermost = LimitRows.outermost(attached);
                    counted = outermost == null ? null : LimitRows.source(outermost);
                },
                ScanHints.ALL,
                () ->
                        (batch, worker) -> {
                            worker.awaitTurn();
                            consumer.accept(batch);
                        });
    }

    /// How many rows have reached the outermost LIMIT, or the sort below it, of the plan that was
    /// streamed. -1 if it has none.
    public long rowsBeforeLimit() {
        if (outermost == null) {
            return -1;
        }
        // How far a plain scan has run ahead says nothing, and over hidden rows it would say too
        // much.
        boolean endsAtLimit =
                context.hasConcealed()
                        || (counted instanceof Plan.Scan scan
                                && scan.table() instanceof NumbersSource
                                && !LimitRows.endsInSort(outermost.input()));
        return endsAtLimit && beforeLimit.sum() - outermost.offset() > outermost.limit()
                ? outermost.offset() + outermost.limit()
                : beforeLimit.sum();
    }

    /// All the plan's rows, flat and on the heap. They count against the query's memory until it
    /// ends.
    public Batch collect(Plan plan) {
        BatchBuilder rows = new BatchBuilder(plan.output().stream().map(Column::type).toList(), 0);
        Reservation memory = new Reservation(context.memory(), "The result of a subquery");
        runWhole(
                plan,
                ScanHints.ALL,
                () ->
                        (batch, worker) -> {
                            worker.awaitTurn();
                            rows.append(batch, worker.scratch());
                            memory.update(rows.byteSize());
                        });
        return rows.build();
    }

    /// Runs a plan, and keeps its rows for any number of scans.
    ///
    /// @param whenDone takes what lets go of them
    public Source hold(SharedPlan plan, Consumer<Runnable> whenDone) {
        SharedSource rows = SharedSource.lasting(plan, this::runWhole);
        try {
            rows.fill(context);
        } catch (RuntimeException failure) {
            rows.close();
            throw failure;
        }
        whenDone.accept(rows::close);
        return rows;
    }

    /// Pushes the plan's rows into a sink for each thread.
    public void run(Plan plan, Supplier<Sink> sinks) {
        runWhole(plan, ScanHints.ALL, sinks);
    }

    /// The same, where rows that fail one of the hints may be left out.
    public void run(Plan plan, List<Expression> hints, Supplier<Sink> sinks) {
        runWhole(plan, ScanHints.ALL.withHints(hints), sinks);
    }

    /// The same, with all that the operators above know.
    public void runWhole(Plan plan, ScanHints hints, Supplier<Sink> sinks) {
        runWhole(plan, _ -> {}, hints, sinks);
    }

    private void runWhole(
            Plan plan, Consumer<Plan> starting, ScanHints hints, Supplier<Sink> sinks) {
        Map<SharedPlan, SharedSource> shared = new HashMap<>();
        try {
            Plan attached =
                    SharedSource.attach(
                            ProjectionPlanner.apply(plan, context), this::runShared, shared);
            starting.accept(attached);
            run(attached, hints, sinks);
        } finally {
            shared.values().forEach(SharedSource::close);
        }
    }

    @SuppressWarnings("ReferenceEquality") // An equal plan may stand elsewhere.
    private void runShared(Plan plan, ScanHints hints, Supplier<Sink> sinks) {
        run(ProjectionPlanner.apply(plan, context), hints, sinks);
    }

    @SuppressWarnings("ReferenceEquality") // Two equal nodes of a plan are still two operators.
    private void run(Plan plan, ScanHints hints, Supplier<Sink> sinks) {
        runOperator(
                plan,
                hints,
                plan != counted
                        ? sinks
                        : () -> {
                            Sink next = sinks.get();
                            return (batch, worker) -> {
                                beforeLimit.add(batch.rows());
                                next.accept(batch, worker);
                            };
                        });
    }

    private void runOperator(Plan plan, ScanHints hints, Supplier<Sink> sinks) {
        switch (plan) {
            case Plan.Scan scan -> ((Source) scan.table()).scan(scan, hints, context, sinks);
            case Plan.OneRow _ ->
                    context.emit(
                            sinks,
                            (_, worker, sink) -> {
                                context.countRead(1, 1);
                                sink.accept(new Batch(List.of(), 1), worker);
                            });
            case Plan.Filter filter -> filter(filter, hints, sinks);
            case Plan.Project project ->
                    run(
                            project.input(),
                            hints.throughProjection(ScanHints.definitions(project.assignments())),
                            () ->
                                    Sinks.project(
                                            Assignment.values(project.assignments()),
                                            project.input().output(),
                                            sinks.get()));
            case Plan.Aggregate aggregate when FirstDistinct.suits(aggregate, hints) ->
                    FirstDistinct.run(aggregate, context, this::run, sinks);
            case Plan.Aggregate aggregate ->
                    DistinctValues.run(
                            aggregate,
                            context,
                            LeadingGroups.input(aggregate, hints, context, this::run),
                            hints,
                            sinks);
            case Plan.Join join -> new HashJoin(join, context, 0).run(this::run, hints, sinks);
            case Plan.Sort sort when TopRows.suits(sort) ->
                    new TopRows(sort, context).run(this::run, sinks);
            case Plan.Sort sort ->
                    new FullSort(sort, context).run(this::run, hints, 0, null, sinks);
            case Plan.Limit limit -> new LimitRows(limit).run(this::run, context, sinks);
            case Plan.Fill fill -> new Filling(fill).run(this::run, context, sinks);
            case Plan.LimitBy limit -> new LimitEach(limit, context).run(this::run, sinks);
            case Plan.Window window ->
                    new Windowing(window, context).run(this::run, List.of(), sinks);
            case Plan.Unnest unnest ->
                    run(
                            unnest.input(),
                            hints.through(
                                    ScanHints.definitions(Assignment.identities(unnest.passed()))),
                            () -> new UnnestSink(unnest, sinks.get()));
            case Plan.Expand expand ->
                    run(expand.input(), ScanHints.ALL, () -> Sinks.expand(expand, sinks.get()));
            case Plan.Union union -> {
                ReusedSinks reused = new ReusedSinks(sinks);
                union.inputs()
                        .forEach(input ->
                                run(input, forBranch(hints, union, input), reused.forNextRun()));
            }
        }
    }

    private void filter(Plan.Filter filter, ScanHints hints, Supplier<Sink> sinks) {
        Supplier<Sink> filtering =
                () -> Sinks.filter(filter.conjuncts(), filter.input().output(), sinks.get());
        if (filter.input() instanceof Plan.Window window) {
            new Windowing(window, context).run(this::run, filter.conjuncts(), filtering);
        } else {
            run(filter.input(), hints.withGoal(hints.goal()), filtering);
        }
    }

    private static ScanHints forBranch(ScanHints hints, Plan.Union union, Plan input) {
        Map<Column, Column> definitions = new HashMap<>();
        for (int i = 0; i < union.output().size(); i++) {
            definitions.put(union.output().get(i), input.output().get(i));
        }
        ScanHints below = hints.throughProjection(definitions);
        if (!(below.goal() instanceof Goal.FirstRows first)) {
            return below;
        }
        // The threshold's position may be another branch's, so here it must settle no tie.
        return below.withGoal(
                new Goal.FirstRows(
                        first.keys(),
                        first.orders(),
                        () -> {
                            Goal.Threshold threshold = first.threshold().get();
                            return threshold == null
                                    ? null
                                    : new Goal.Threshold(threshold.keys(), Long.MAX_VALUE);
                        }));
    }
}
