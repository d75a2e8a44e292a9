package io.coppice.storage.backup;

import io.coppice.storage.table.Change;
import java.nio.file.Path;
import java.util.List;

/// Where one backup lies. It holds the files of parts, and a commit log that lists them. The log is
/// stored last and in one step, so a backup is whole or is none.
///
/// `toString` names the place, without any secret.
public interface BackupPlace extends AutoCloseable {
    /// Refuses a place that has a backup already. What an unfinished one has left does not count.
    ///
    /// @param holdsSecrets whether other accounts of the machine must be kept out
    void begin(boolean holdsSecrets);

    void store(SavedPart part, Path file);

    /// Stores the log.
    void finish(List<Change> changes, long nextId);

    /// A local folder with the log, which is good until this is closed.
    Path logFolder();

    boolean holds(SavedPart part);

    /// Makes a synced local copy of a part's file.
    void fetch(SavedPart part, Path target);

    /// How a backup in another place refers to this one.
    String referenceFrom(BackupPlace other);

    @Override
    void close();
}
