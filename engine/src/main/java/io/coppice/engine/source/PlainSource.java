package io.coppice.engine.source;

import io.coppice.core.expression.Column;
import io.coppice.core.type.Field;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.pipeline.Source;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.sql.plan.Plan;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/// A table without statistics. It makes whole rows, and the scan's filter and choice of columns
/// follow.
public abstract class PlainSource implements Source {
    private final String name;
    private final List<Field> fields;

    protected PlainSource(String name, List<Field> fields) {
        this.name = name;
        this.fields = List.copyOf(fields);
    }

    /// Pushes all rows, with the wanted columns in that order, and counts them as read.
    ///
    /// @param wanted rising indexes of fields
    protected abstract void read(List<Integer> wanted, QueryContext context, Supplier<Sink> sinks);

    /// The same, but rows that fail one of the conditions may be left out.
    protected void read(
            List<Integer> wanted,
            List<IntegerCondition> conditions,
            QueryContext context,
            Supplier<Sink> sinks) {
        read(wanted, context, sinks);
    }

    /// Whether `*` leaves the field out.
    protected boolean isHidden(Field field) {
        return false;
    }

    protected final List<Field> fields() {
        return fields;
    }

    @Override
    public final boolean isStored() {
        return false;
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final List<TableColumn> columns() {
        return fields.stream()
                .map(field -> new TableColumn(field.name(), field.type(), isHidden(field)))
                .toList();
    }

    @Override
    public final void scan(
            Plan.Scan scan, ScanHints hints, QueryContext context, Supplier<Sink> sinks) {
        List<Map.Entry<Column, Integer>> sources =
                scan.sources().entrySet().stream().sorted(Map.Entry.comparingByValue()).toList();
        List<Column> layout = sources.stream().map(Map.Entry::getKey).toList();
        read(
                sources.stream().map(Map.Entry::getValue).toList(),
                context.options().skipping() ? IntegerCondition.of(scan) : List.of(),
                context,
                () ->
                        Sinks.filter(
                                scan.conjuncts(),
                                layout,
                                Sinks.project(scan.output(), layout, sinks.get())));
    }
}
