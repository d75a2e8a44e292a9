package io.coppice.engine.statement;

import io.coppice.engine.access.Users;
import io.coppice.engine.history.Processes;
import io.coppice.engine.history.QueryLog;
import io.coppice.engine.history.Totals;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.storage.table.Store;
import io.coppice.storage.transfer.Detached;
import io.coppice.storage.upkeep.Upkeep;
import java.util.List;

/// What all statements on one data directory share.
public record Services(
        Store store,
        Scheduler scheduler,
        Upkeep upkeep,
        Detached detached,
        QueryLog log,
        Processes processes,
        Totals totals,
        Users users,
        Leases leases,
        List<Extension> extensions) {}
