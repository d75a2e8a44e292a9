package io.coppice.engine.spi;

import io.coppice.storage.table.Snapshot;
import java.util.Map;

/// Saves and restores what a module keeps about a database beside its tables.
public interface BackupParticipant {
    /// What a backup of a database must hold, as states of its commit log, by key. A backup can be
    /// opened as a data directory, where these states must do no harm.
    Map<String, String> save(Snapshot snapshot, String database, boolean withSecrets);

    /// Stages what was saved for the database `from` as that of `to`, after its tables.
    ///
    /// @param tableIds the new id of each table, by its id in the backup
    void restore(
            Snapshot saved,
            String from,
            String to,
            Map<Long, Long> tableIds,
            HandlerContext context);
}
