package io.coppice.engine.relation;

import io.coppice.engine.spi.Extension;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.TableFunction;
import io.coppice.engine.spi.TableProvider;
import io.coppice.engine.system.SystemTables;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.syntax.TableName;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The engine's system tables and table functions, plugged in as any extension's are.
public final class BuiltInTables implements Extension, TableProvider {
    private final Supplier<SystemTables> systemTables;

    /// @param systemTables the engine's own, and those of all extensions
    public BuiltInTables(Supplier<SystemTables> systemTables) {
        this.systemTables = systemTables;
    }

    @Override
    public List<TableProvider> tableProviders() {
        return List.of(this);
    }

    @Override
    public Map<String, TableFunction> tableFunctions() {
        return TableFunctions.all();
    }

    @Override
    public Environment.@Nullable Stored find(TableName name, PlanningContext context) {
        return context.catalog().isSystem(name)
                ? new Environment.StoredTable(systemTables.get().open(name.name(), context::open))
                : null;
    }
}
