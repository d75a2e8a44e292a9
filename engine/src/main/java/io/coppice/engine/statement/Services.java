package io.coppice.engine.statement;

import io.coppice.engine.access.Users;
import io.coppice.engine.lookup.LoadedDictionaries;
import io.coppice.engine.querylog.Processes;
import io.coppice.engine.querylog.QueryLog;
import io.coppice.engine.querylog.StatementTotals;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.engine.spi.EngineServices;
import io.coppice.engine.spi.Extension;
import io.coppice.engine.spi.ViewUpkeep;
import io.coppice.engine.tune.Tuner;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Store;
import io.coppice.storage.transfer.Detached;
import io.coppice.storage.upkeep.Upkeep;

/// What all statements on one data directory share.
public record Services(
        Store store,
        Scheduler scheduler,
        Upkeep upkeep,
        Tuner tuner,
        Detached detached,
        QueryLog log,
        Processes processes,
        StatementTotals totals,
        Users users,
        Leases leases,
        LoadedDictionaries dictionaries,
        Extensions extensions)
        implements EngineServices {

    @Override
    public void checkChange(TableDefinition table) {
        extensions.tableProviders().forEach(provider -> provider.checkChange(table));
    }

    @Override
    public ViewUpkeep viewsOver(String capture) {
        for (Extension extension : extensions) {
            ViewUpkeep views = extension.viewsOver(capture);
            if (views != null) {
                return views;
            }
        }
        throw new IllegalStateException("every engine keeps views");
    }
}
