package io.coppice.engine.source;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.vector.Batch;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.MorselReader;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.sql.plan.Plan;
import io.coppice.storage.reduce.FinalRows;
import io.coppice.storage.reduce.Reduction;
import io.coppice.storage.scan.Goal;
import io.coppice.storage.scan.ScanRequest;
import io.coppice.storage.scan.SharedKeys;
import io.coppice.storage.scan.TableScan;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Reads a reducing table as if it had been merged, by default across partitions too.
///
/// Granules that share no key with another part are scanned as any table is. The rest are merged
/// first, and there only filters on the sort key skip: any other could hide the row that replaces
/// an older one.
final class FinalScan {
    private FinalScan() {}

    static void run(
            Plan.Scan plan, ScanRequest request, QueryContext context, Supplier<Sink> sinks) {
        TableSchema schema = request.table().schema();
        SharedKeys split =
                context.options().finalByPartition()
                        ? SharedKeys.ofEachPartition(request.table())
                        : SharedKeys.of(request.table());
        if (!split.alone().parts().isEmpty() || split.groups().isEmpty()) {
            List<Expression> conjuncts =
                    Stream.concat(
                                    Reduction.visibility(
                                            requireNonNull(schema.reducer()), context.functions())
                                            .stream(),
                                    request.conjuncts().stream())
                            .toList();
            StoredSource.run(
                    plan,
                    new ScanRequest(
                            split.alone(),
                            request.output(),
                            conjuncts,
                            request.hints(),
                            request.skipping(),
                            request.goal()),
                    context,
                    sinks);
        }
        if (split.groups().isEmpty()) {
            return;
        }
        Map<Boolean, List<Expression>> conjuncts =
                request.conjuncts().stream()
                        .collect(
                                Collectors.partitioningBy(
                                        filter -> FinalRows.commutes(filter, schema)));
        List<Expression> later = requireNonNull(conjuncts.get(false));
        List<Column> layout =
                FinalRows.layout(
                        schema,
                        Stream.concat(
                                        request.output().stream(),
                                        later.stream().flatMap(filter -> filter.columns().stream()))
                                .toList());
        Set<Long> shared =
                split.groups().stream()
                        .flatMap(group -> group.parts().stream())
                        .map(part -> part.entry().id())
                        .collect(Collectors.toSet());
        TableScan scan =
                new TableScan(
                        new ScanRequest(
                                request.table()
                                        .withParts(
                                                request.table().parts().stream()
                                                        .filter(part ->
                                                                shared.contains(part.entry().id()))
                                                        .toList()),
                                layout,
                                requireNonNull(conjuncts.get(true)),
                                request.hints().stream()
                                        .filter(hint -> FinalRows.commutes(hint, schema))
                                        .toList(),
                                request.skipping(),
                                new Goal.AllRows()));
        context.addScan(plan, scan.report());
        Iterator<TableVersion> groups = split.groups().iterator();
        MorselReader<TableVersion> reader =
                (group, worker, sink) ->
                        FinalRows.merge(
                                schema,
                                layout,
                                group.parts().stream()
                                        .map(part -> scan.share(part).rows(worker::checkAlive))
                                        .toList(),
                                batch -> Sinks.pushAll(batch, worker, sink));
        context.scan(
                () -> groups.hasNext() ? groups.next() : null,
                Batch.ROWS,
                () -> reader,
                () ->
                        Sinks.filter(
                                later,
                                layout,
                                Sinks.project(request.output(), layout, sinks.get())));
        scan.sharesDone();
    }
}
