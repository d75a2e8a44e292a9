package io.coppice.engine.operator;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.engine.buffer.CollectedRows;
import io.coppice.engine.buffer.RowPiece;
import io.coppice.engine.pipeline.Pipeline;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.pipeline.Source;
import io.coppice.engine.schedule.MorselReader;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.SharedPlan;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Runs a [SharedPlan] for its first scan, and holds the rows until its last: in memory, or else in
/// a file.
///
/// A scan runs the plan for itself instead if no other is left to share with, or if a join's keys
/// show that it wants only a small part.
final class SharedSource implements Source, AutoCloseable {
    /// All readers together must be expected to do less than this share of the plan's work.
    private static final double SMALL_PART = 0.3;

    private final SharedPlan shared;
    private final Plan plan;
    private final Pipeline pipeline;
    private long readers;
    private @Nullable CollectedRows held;
    private List<RowPiece> pieces = List.of();

    private SharedSource(SharedPlan shared, Plan plan, Pipeline pipeline) {
        this.shared = shared;
        this.plan = plan;
        this.pipeline = pipeline;
    }

    /// One whose readers are not counted. It is good until it is closed.
    static SharedSource lasting(SharedPlan shared, Pipeline pipeline) {
        SharedSource source = new SharedSource(shared, shared.plan(), pipeline);
        source.readers = Long.MAX_VALUE;
        return source;
    }

    /// The plan with a source for each shared plan in it.
    ///
    /// @param sources gets them, and the caller closes them
    static Plan attach(Plan plan, Pipeline pipeline, Map<SharedPlan, SharedSource> sources) {
        if (Plans.scans(plan).stream().noneMatch(scan -> scan.table() instanceof SharedPlan)) {
            return plan;
        }
        return Plans.replaceScans(
                plan,
                scan -> {
                    if (!(scan.table() instanceof SharedPlan shared)) {
                        return scan;
                    }
                    SharedSource source = sources.get(shared);
                    if (source == null) {
                        source =
                                new SharedSource(
                                        shared, attach(shared.plan(), pipeline, sources), pipeline);
                        sources.put(shared, source);
                    }
                    source.readers++;
                    return new Plan.Scan(source, scan.output(), scan.sources(), scan.conjuncts());
                });
    }

    @Override
    public void scan(Plan.Scan scan, ScanHints hints, QueryContext context, Supplier<Sink> sinks) {
        List<Column> layout = plan.output();
        Map<Column, Column> own = new HashMap<>();
        scan.sources().forEach((column, place) -> own.put(column, layout.get(place)));
        List<Expression> conjuncts =
                scan.conjuncts().stream()
                        .map(conjunct ->
                                conjunct.substitute(column -> requireNonNull(own.get(column))))
                        .toList();
        List<Column> output =
                scan.output().stream().map(column -> requireNonNull(own.get(column))).toList();
        Supplier<Sink> filtered =
                () -> Sinks.filter(conjuncts, layout, Sinks.project(output, layout, sinks.get()));
        ScanHints below = hints.through(own).withGoal(ScanHints.ALL.goal());
        try {
            if (held == null
                    && (readers <= 1
                            || (double) readers * shared.description().workLeft(below.hints())
                                    < SMALL_PART)) {
                pipeline.run(plan, below, filtered);
            } else {
                read(context, filtered);
            }
        } finally {
            if (--readers <= 0) {
                close();
            }
        }
    }

    void fill(QueryContext context) {
        CollectedRows rows =
                new CollectedRows(
                        context, plan.output().stream().map(Column::type).toList(), Long.MAX_VALUE);
        held = rows;
        pipeline.run(plan, ScanHints.ALL, () -> rows);
        pieces = rows.finish();
    }

    private void read(QueryContext context, Supplier<Sink> sinks) {
        if (held == null) {
            fill(context);
        }
        Iterator<RowPiece> rest = pieces.iterator();
        MorselReader<RowPiece> reader =
                (piece, worker, sink) -> sink.accept(piece.load(worker.scratch()).batch(), worker);
        context.run(() -> rest.hasNext() ? rest.next() : null, () -> reader, sinks);
    }

    @Override
    public String name() {
        return shared.name();
    }

    @Override
    public List<TableColumn> columns() {
        return shared.columns();
    }

    @Override
    public long estimatedRows() {
        return held == null ? shared.estimatedRows() : RowPiece.rows(pieces);
    }

    @Override
    public Profile profile(int column) {
        return shared.profile(column);
    }

    @Override
    public boolean isStored() {
        return false;
    }

    @Override
    public void close() {
        if (held != null) {
            held.close();
            held = null;
            pieces = List.of();
        }
    }
}
