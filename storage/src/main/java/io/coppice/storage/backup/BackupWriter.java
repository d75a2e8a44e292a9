package io.coppice.storage.backup;

import io.coppice.storage.file.WholeFiles;
import io.coppice.storage.merge.Work;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Writes a backup of some tables as of one snapshot. Writers go on meanwhile.
public final class BackupWriter {
    private final Work work;
    private final BackupPlace place;
    private final @Nullable Backup base;
    private final List<Change> changes = new ArrayList<>();

    /// A writer for one backup.
    ///
    /// @param place has been begun
    /// @param base the parts that it has, itself or through its own base, are not stored again
    public BackupWriter(Work work, BackupPlace place, @Nullable Backup base) {
        this.work = work;
        this.place = place;
        this.base = base;
    }

    /// Stores the parts, and then the log.
    ///
    /// @param state what to save beside the tables, by key
    public void write(
            Collection<String> databases,
            Collection<TableVersion> tables,
            Map<String, String> state) {
        Set<String> all = new LinkedHashSet<>(List.of(Store.DEFAULT_DATABASE));
        all.addAll(databases);
        all.forEach(name -> changes.add(new Change.CreateDatabase(name)));
        for (TableVersion table : tables) {
            table.allFiles().forEach(this::save);
            changes.addAll(table.asChanges());
        }
        state.forEach((key, value) -> changes.add(new Change.SetState(key, value)));
        changes.add(new Change.SetState(Backup.VERSION_KEY, Backup.VERSION));
        if (base != null) {
            changes.add(new Change.SetState(Backup.BASE_KEY, base.place().referenceFrom(place)));
        }
        work.checkCancelled().run();
        place.finish(changes, work.transaction().store().newId());
    }

    private void save(DiskPart part) {
        String digest =
                WholeFiles.digest(
                        work.transaction().store().disk(), part.path(), work.checkCancelled());
        // Bytes that a base has were checked when it was written.
        boolean inherited = base != null && base.reaches(digest);
        if (!inherited) {
            part.verify(work.checkCancelled());
            place.store(
                    new SavedPart(part.entry().fileName(), part.entry().bytes(), digest),
                    part.path());
        }
        changes.add(
                new Change.SetState(
                        (inherited ? Backup.INHERITED_KEY : Backup.OWN_KEY) + part.entry().id(),
                        digest));
    }
}
