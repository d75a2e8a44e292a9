package io.coppice.engine.system;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.type.Field;
import io.coppice.engine.pipeline.Source;
import io.coppice.engine.source.NumbersSource;
import io.coppice.sql.bind.Names;
import io.coppice.sql.plan.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// The registry of system tables.
public final class SystemTables {
    private static final List<String> ENDLESS =
            List.of("numbers", "numbers_mt", "zeros", "zeros_mt");
    private static final Map<String, SystemTable<?>> TABLES =
            Stream.<SystemTable<?>>of(
                            PartTables.parts(),
                            PartTables.partsColumns(),
                            SchemaTables.databases(),
                            SchemaTables.tables(),
                            SchemaTables.columns(),
                            SchemaTables.indexes(),
                            ReferenceTables.functions(),
                            ReferenceTables.settings(),
                            ReferenceTables.tableSettings(),
                            ReferenceTables.typeFamilies(),
                            ReferenceTables.one(),
                            ReferenceTables.tableEngines(),
                            ReferenceTables.timeZones(),
                            ReferenceTables.formats(),
                            ReferenceTables.tableFunctions(),
                            ReferenceTables.combinators(),
                            DerivedTables.dictionaries(),
                            DerivedTables.refreshes(),
                            ProjectionTables.projections(),
                            ProjectionTables.parts(),
                            DerivedTables.detachedTables(),
                            MetricTables.metrics(),
                            MetricTables.asynchronousMetrics(),
                            MetricTables.mutations(),
                            UserTables.profiles(),
                            PastTables.droppedTables(),
                            PastTables.tableHistory(),
                            PastTables.retainedTables(),
                            UpkeepTables.merges(),
                            TuningTable.selfTuning(),
                            UpkeepTables.detachedParts(),
                            UpkeepTables.disks(),
                            UpkeepTables.events(),
                            ProcessesTable.processes(),
                            UserTables.users(),
                            UserTables.grants(),
                            UserTables.roles(),
                            UserTables.enabledRoles(),
                            UserTables.roleGrants(),
                            UserTables.rowPolicies(),
                            SkippingMapTable.skippingMap(),
                            ReferenceTables.keywords(),
                            QueryLogTable.queryLog())
                    .collect(Collectors.toMap(SystemTable::name, table -> table));

    private final Map<String, SystemTable<?>> tables = new HashMap<>(TABLES);

    /// The engine's own tables, and those of its extensions.
    public SystemTables(List<SystemTable<?>> more) {
        more.forEach(table -> tables.put(table.name(), table));
    }

    public List<String> names() {
        return Stream.concat(tables.keySet().stream(), ENDLESS.stream()).sorted().toList();
    }

    public Table open(String name, Function<SystemTable<?>, Table> opener) {
        String match =
                Names.match(name, names())
                        .orElseThrow(() ->
                                new CoppiceException(
                                        ErrorCode.UNKNOWN_TABLE,
                                        "The table system."
                                                + name
                                                + " does not exist."
                                                + Suggestions.hint(name, names())));
        SystemTable<?> table = tables.get(match);
        return table == null ? endless(match) : opener.apply(table);
    }

    List<Field> fields(String name) {
        SystemTable<?> table = tables.get(name);
        return table == null
                ? endless(name).columns().stream()
                        .map(column -> new Field(column.name(), column.type()))
                        .toList()
                : table.fields();
    }

    private static Source endless(String name) {
        return name.startsWith("zeros")
                ? NumbersSource.zeros(Long.MAX_VALUE)
                : new NumbersSource(0, Long.MAX_VALUE);
    }
}
