package io.coppice.lake.scan;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.vector.Batch;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.pipeline.Source;
import io.coppice.engine.schedule.MorselReader;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.lake.metadata.IcebergField;
import io.coppice.lake.metadata.Snapshot;
import io.coppice.lake.metadata.TableMetadata;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Table;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// One snapshot of an Iceberg table. Beside its own columns it has the hidden `_path` and `_file`.
public final class IcebergSource implements Source {
    private final TableMetadata table;
    private final Snapshot snapshot;
    private final List<IcebergField> fields;

    public IcebergSource(TableMetadata table, Snapshot snapshot) {
        this.table = table;
        this.snapshot = snapshot;
        fields =
                Stream.concat(
                                snapshot.columns().stream(),
                                Stream.of(FieldMatcher.PATH, FieldMatcher.FILE)
                                        .filter(hidden ->
                                                snapshot.columns().stream()
                                                        .noneMatch(own ->
                                                                own.name().equals(hidden.name()))))
                        .toList();
    }

    @Override
    public Table asOf(Instant time) {
        return new IcebergSource(table, table.snapshotAt(time.toEpochMilli()));
    }

    @Override
    public String name() {
        return "iceberg('" + table.name() + "')";
    }

    @Override
    public List<String> details() {
        return List.of(snapshot.description());
    }

    @Override
    public List<TableColumn> columns() {
        return IntStream.range(0, fields.size())
                .mapToObj(i ->
                        new TableColumn(
                                fields.get(i).name(),
                                fields.get(i).type(),
                                i >= snapshot.columns().size()))
                .toList();
    }

    @Override
    public long estimatedRows() {
        return snapshot.estimatedRows() + 1;
    }

    @Override
    public boolean isStored() {
        return false;
    }

    @Override
    public void scan(Plan.Scan scan, ScanHints hints, QueryContext context, Supplier<Sink> sinks) {
        List<Column> layout = List.copyOf(scan.sources().keySet());
        List<IcebergField> read =
                layout.stream()
                        .map(column -> fields.get(requireNonNull(scan.sources().get(column))))
                        .toList();
        read.forEach(field -> field.checkSupported(table.name()));
        Pruner pruner =
                new Pruner(
                        layout,
                        read,
                        Stream.concat(scan.conjuncts().stream(), hints.hints().stream())
                                .filter(filter ->
                                        context.options().skipping()
                                                && layout.containsAll(filter.columns()))
                                .toList());
        try (DeleteFiles deletes = new DeleteFiles(table, context)) {
            List<ScanPlanner.Task> tasks =
                    ScanPlanner.plan(table, snapshot, pruner, deletes, context);
            context.expectRows(tasks.stream().mapToLong(task -> task.file().rows()).sum());
            Iterator<DataFileScan> files =
                    tasks.stream()
                            .gather(
                                    Gatherers.mapConcurrent(
                                            ScanPlanner.FETCHES,
                                            task ->
                                                    new DataFileScan(
                                                            task, read, table, deletes, context)))
                            .iterator();
            MorselReader<DataFileScan.Morsel> reader = DataFileScan.Morsel::read;
            context.run(
                    new Morsels(files, pruner, context)::next,
                    4 * Batch.ROWS,
                    () -> reader,
                    () ->
                            Sinks.filter(
                                    scan.conjuncts(),
                                    layout,
                                    Sinks.project(scan.output(), layout, sinks.get())));
        }
    }

    private static final class Morsels {
        private final Iterator<DataFileScan> files;
        private final Pruner pruner;
        private final QueryContext context;
        private @Nullable DataFileScan current;

        Morsels(Iterator<DataFileScan> files, Pruner pruner, QueryContext context) {
            this.files = files;
            this.pruner = pruner;
            this.context = context;
        }

        DataFileScan.@Nullable Morsel next() {
            while (current != null || files.hasNext()) {
                context.checkAlive();
                current = current != null ? current : files.next();
                DataFileScan.Morsel morsel = current.next(pruner);
                if (morsel != null) {
                    return morsel;
                }
                current = null;
            }
            return null;
        }
    }
}
