package io.coppice.engine.window;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.vector.Batch;
import io.coppice.engine.buffer.CollectedRows;
import io.coppice.engine.pipeline.Pipeline;
import io.coppice.engine.pipeline.ReusedSinks;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.sort.Leaders;
import io.coppice.engine.sort.RangeSort;
import io.coppice.engine.sort.RowRange;
import io.coppice.sql.plan.Plan;
import java.util.List;
import java.util.function.Supplier;

/// Window functions. A [RangeSort] deals the rows into ranges of whole partitions, and each thread
/// sorts a range and computes each function over it as a column. A partition that is too large for
/// that is a [LargePartition]. Rows come out in the order of the partitions' keys, and then of the
/// window's.
public final class Windowing {
    private final Plan.Window plan;
    private final QueryContext context;

    public Windowing(Plan.Window plan, QueryContext context) {
        this.plan = plan;
        this.context = context;
    }

    /// Pushes the input's rows, each with its results.
    ///
    /// @param conjuncts rows that fail one of these may be left out
    public void run(Pipeline input, List<Expression> conjuncts, Supplier<Sink> sinks) {
        WindowLayout layout = WindowLayout.of(plan);
        List<Column> given = plan.input().output();
        Leaders.Wanted leaders = RankLimits.of(plan, conjuncts);
        try (CollectedRows rows =
                new CollectedRows(context, layout.types(), RangeSort.mostBytes(context))) {
            input.run(
                    plan.input(),
                    ScanHints.ALL,
                    () -> {
                        Sink adding = Sinks.project(layout.columns(), given, rows);
                        return leaders == null ? adding : leaders.before(adding, given, context);
                    });
            RangeSort sort = new RangeSort(context, rows, layout.orders());
            WindowCalls calls = new WindowCalls(layout, sort, context);
            ReusedSinks reused = new ReusedSinks(sinks);
            int keys = plan.partition().size();
            sort.visitAll(
                    keys,
                    new RangeSort.Visitor() {
                        @Override
                        public void small(List<RowRange> ranges) {
                            context.runEach(
                                    ranges,
                                    (range, worker, sink) -> {
                                        Batch sorted =
                                                sort.sorted(
                                                        range,
                                                        range.oneKey() ? keys : 0,
                                                        worker.scratch());
                                        Sinks.pushAll(
                                                calls.compute(sorted, null, worker.scratch()),
                                                worker,
                                                sink);
                                    },
                                    reused.forNextRun());
                        }

                        @Override
                        public void large(RowRange range) {
                            new LargePartition(plan, calls, sort, context).run(range, reused);
                        }
                    });
        }
    }
}
