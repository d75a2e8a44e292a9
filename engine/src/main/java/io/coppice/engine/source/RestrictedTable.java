package io.coppice.engine.source;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Source;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/// A stored table as its provider shows it: with conditions of its own, and fewer columns in `*`.
/// It is still one scan, so the conditions skip as a query's do.
public final class RestrictedTable implements Source {
    /// No column of a plan has an id this low.
    private static final int OWN_IDS = Integer.MIN_VALUE / 2;

    private final StoredSource source;
    private final List<Integer> shown;
    private final List<Column> columns;
    private final List<Expression> conditions;
    private final List<String> key;

    @SuppressWarnings("IdentityHashMapUsage") // Two equal nodes of a plan are still two scans.
    private final Map<Plan.Scan, Plan.Scan> scans =
            Collections.synchronizedMap(new IdentityHashMap<>());

    /// @param shown the ids of the columns of `*`
    /// @param withheld the ids of those that cannot even be named
    /// @param conditions over the table's own columns
    /// @param key the names of the columns in which no two of its rows agree
    public RestrictedTable(
            StoredSource source,
            List<Integer> shown,
            Set<Integer> withheld,
            List<Expression> conditions,
            List<String> key) {
        this.key = key;
        this.source = source;
        this.shown = shown;
        this.conditions = conditions;
        columns =
                source.storedColumns().stream()
                        .filter(column -> !withheld.contains(column.id()))
                        .toList();
    }

    /// The stored columns that can be named, in the order of [#columns].
    public List<Column> storedColumns() {
        return columns;
    }

    @Override
    public String name() {
        return source.name();
    }

    @Override
    public List<TableColumn> columns() {
        return columns.stream()
                .map(column ->
                        new TableColumn(column.name(), column.type(), !shown.contains(column.id())))
                .toList();
    }

    @Override
    public List<Integer> uniqueKey() {
        List<String> names = columns.stream().map(Column::name).toList();
        return names.containsAll(key) ? key.stream().map(names::indexOf).toList() : List.of();
    }

    @Override
    public long estimatedRows() {
        return source.estimatedRows();
    }

    @Override
    public void scan(Plan.Scan scan, ScanHints hints, QueryContext context, Supplier<Sink> sinks) {
        source.scan(underlying(scan), hints, context, sinks);
    }

    /// The scan of the stored table that does a scan's work.
    public Plan.Scan underlying(Plan.Scan scan) {
        return scans.computeIfAbsent(
                scan,
                _ -> {
                    Map<Column, Integer> sources = new HashMap<>();
                    scan.sources()
                            .forEach((column, place) ->
                                    sources.put(
                                            column,
                                            source.storedColumns().indexOf(columns.get(place))));
                    List<Expression> conjuncts = new ArrayList<>();
                    for (Expression condition : conditions) {
                        conjuncts.add(
                                condition.substitute(stored -> {
                                    Column own =
                                            new Column(
                                                    OWN_IDS + stored.id(),
                                                    stored.name(),
                                                    stored.type());
                                    sources.put(own, source.storedColumns().indexOf(stored));
                                    return own;
                                }));
                    }
                    conjuncts.addAll(scan.conjuncts());
                    return new Plan.Scan(source, scan.output(), sources, conjuncts);
                });
    }
}
