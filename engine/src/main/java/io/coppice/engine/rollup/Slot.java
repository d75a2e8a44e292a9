package io.coppice.engine.rollup;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.pipeline.ReusedSinks;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Source;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.source.BatchSource;
import io.coppice.engine.source.StoredSource;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.table.TableVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// A table in a plan that is made once and run for many commits. Before each run it is given its
/// rows: a version of a stored table, or a batch.
final class Slot implements Source {
    private final List<Column> columns;
    private final long estimatedRows;
    private @Nullable TableVersion table;
    private @Nullable Batch batch;

    /// @param columns for a stored table, its own
    Slot(List<Column> columns, long estimatedRows) {
        this.columns = columns;
        this.estimatedRows = estimatedRows;
    }

    void fill(TableVersion version) {
        table = version;
    }

    void fill(Batch rows) {
        batch = rows;
    }

    void clear() {
        table = null;
        batch = null;
    }

    @Override
    public String name() {
        return "rows";
    }

    @Override
    public List<TableColumn> columns() {
        return Plans.tableColumns(columns);
    }

    @Override
    public long estimatedRows() {
        return estimatedRows;
    }

    @Override
    public void scan(Plan.Scan scan, ScanHints hints, QueryContext context, Supplier<Sink> sinks) {
        if (table == null) {
            scan(requireNonNull(batch), scan, hints, context, sinks);
            return;
        }
        // To skip in a memtable would be to encode it, and every commit makes it anew.
        ReusedSinks reused = new ReusedSinks(sinks);
        if (table.memtables().size() < table.parts().size()) {
            StoredSource files =
                    new StoredSource(
                            table.withParts(
                                    table.parts().stream()
                                            .filter(DiskPart.class::isInstance)
                                            .toList()));
            Map<Column, Integer> sources = new HashMap<>(scan.sources());
            sources.replaceAll((_, place) -> files.storedColumns().indexOf(columns.get(place)));
            files.scan(
                    new Plan.Scan(files, scan.output(), sources, scan.conjuncts()),
                    hints,
                    context,
                    reused.forNextRun());
        }
        for (MemoryPart memtable : table.memtables()) {
            int[] live = memtable.liveNumbers();
            scan(
                    memtable.rows(live, live.length, columns, table.schema(), Scratch.HEAP),
                    scan,
                    hints,
                    context,
                    reused.forNextRun());
        }
    }

    private void scan(
            Batch rows,
            Plan.Scan scan,
            ScanHints hints,
            QueryContext context,
            Supplier<Sink> sinks) {
        new BatchSource(
                        name(),
                        columns.stream()
                                .map(column -> new Field(column.name(), column.type()))
                                .toList(),
                        rows)
                .scan(scan, hints, context, sinks);
    }
}
