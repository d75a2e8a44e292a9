package io.coppice.engine.source;

import io.coppice.core.expression.Column;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Source;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.sql.plan.Plan;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/// The versions of a table's rows, with the hidden columns `_valid_from` and `_valid_to`. They lie
/// in several slices, each of which is scanned, and skips, as a table.
public final class VersionsSource implements Source {
    private static final int TIMES = 2;

    private final List<TableVersion> slices;

    /// There is at least one slice. All have the same columns, of which the last two are the times.
    public VersionsSource(List<TableVersion> slices) {
        this.slices = slices;
    }

    @Override
    public String name() {
        return slices.getFirst().definition().qualifiedName();
    }

    @Override
    public List<TableColumn> columns() {
        List<Column> all = slices.getFirst().schema().columns();
        List<TableColumn> columns = new ArrayList<>();
        for (Column column : all) {
            String name = column.name();
            while (columns.stream().map(TableColumn::name).anyMatch(name::equals)) {
                name = "_" + name;
            }
            columns.add(new TableColumn(name, column.type(), columns.size() >= all.size() - TIMES));
        }
        return columns;
    }

    @Override
    public long estimatedRows() {
        return slices.stream().mapToLong(TableVersion::liveRows).sum();
    }

    @Override
    public boolean isStored() {
        return false;
    }

    @Override
    public void scan(Plan.Scan scan, ScanHints hints, QueryContext context, Supplier<Sink> sinks) {
        for (TableVersion slice : slices) {
            new StoredSource(slice).scan(scan, ScanHints.ALL, context, sinks);
        }
    }
}
