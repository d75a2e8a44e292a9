package io.coppice.engine.statement;

import io.coppice.engine.history.QueryLog;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.storage.merge.BackgroundMerges;
import io.coppice.storage.table.Store;

/// What all statements on one data directory share.
public record Services(Store store, Scheduler scheduler, BackgroundMerges merges, QueryLog log) {}
