package io.coppice.engine.system;

import io.coppice.core.type.Field;
import io.coppice.engine.access.Rights;
import io.coppice.engine.access.Users;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Listed;
import io.coppice.engine.lookup.LoadedDictionaries;
import io.coppice.engine.querylog.Processes;
import io.coppice.engine.querylog.QueryLog;
import io.coppice.engine.querylog.StatementTotals;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.tune.Tuner;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.transfer.Detached;
import io.coppice.storage.upkeep.Upkeep;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/// All that system tables show, for one statement.
///
/// @param listed the tables and views, as their providers show them
/// @param viewFields finds a view's columns, and throws if its query no longer binds
/// @param variables what a PostgreSQL client sees with SHOW
public record SystemState(
        Catalog catalog,
        Settings settings,
        QueryLog log,
        Processes processes,
        Users users,
        Store store,
        Upkeep upkeep,
        Tuner tuner,
        Detached detached,
        LoadedDictionaries dictionaries,
        StatementTotals totals,
        SystemTables tables,
        Supplier<List<String>> tableFunctions,
        Supplier<List<Listed>> listed,
        Function<TableVersion, List<Field>> viewFields,
        Map<String, String> variables) {
    public Rights rights() {
        return catalog.rights();
    }
}
