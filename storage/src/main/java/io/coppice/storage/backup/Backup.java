package io.coppice.storage.backup;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.file.WholeFiles;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.table.Journal;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/// A finished backup, opened for reading. Nothing in it is changed.
///
/// Beside what was saved, the state in its log has these keys. A backup of release 0.1 has none.
///
/// ```
/// backup/version        1
/// backup/base           where its base lies, if it has one
/// backup/own/ID         the digest of a part whose file it holds
/// backup/inherited/ID   the digest of a part whose file its base holds, or a base of that
/// ```
public final class Backup implements AutoCloseable {
    static final String VERSION = "1";
    static final String VERSION_KEY = "backup/version";
    static final String BASE_KEY = "backup/base";
    static final String OWN_KEY = "backup/own/";
    static final String INHERITED_KEY = "backup/inherited/";

    private final Store store;
    private final BackupPlace place;
    private final BiFunction<BackupPlace, String, BackupPlace> bases;
    private final Runnable checkCancelled;
    private final Snapshot contents;
    private final long nextId;

    /// The places of the chain that have been read so far, from this one to ever older ones.
    private final List<BackupPlace> chain = new ArrayList<>();

    private final Map<String, Holding> byDigest = new HashMap<>();
    private @Nullable String nextBase;

    private record Holding(BackupPlace place, SavedPart part) {}

    private record Log(Snapshot snapshot, long nextId) {}

    /// Reads its log.
    ///
    /// @param place stays the caller's to close
    /// @param bases opens the base to which the backup in some place refers
    public Backup(
            Store store,
            BackupPlace place,
            BiFunction<BackupPlace, String, BackupPlace> bases,
            Runnable checkCancelled) {
        this.store = store;
        this.place = place;
        this.bases = bases;
        this.checkCancelled = checkCancelled;
        Log log = read(place);
        contents = log.snapshot;
        nextId = log.nextId;
    }

    public Snapshot contents() {
        return contents;
    }

    BackupPlace place() {
        return place;
    }

    long nextId() {
        return nextId;
    }

    private Log read(BackupPlace from) {
        try (Journal journal = new Journal(store.disk(), from.logFolder())) {
            Snapshot snapshot = journal.replay();
            String version = snapshot.state().getOrDefault(VERSION_KEY, VERSION);
            if (!version.equals(VERSION)) {
                throw new CoppiceException(
                        ErrorCode.BACKUP_VERSION_NOT_SUPPORTED,
                        "The backup "
                                + from
                                + " has version "
                                + version
                                + ", and this Coppice reads version "
                                + VERSION
                                + ". Use the release that made it");
            }
            return new Log(snapshot, journal.nextId().get());
        }
    }

    private static List<DiskPart> files(Snapshot snapshot) {
        return snapshot.tables().stream().flatMap(TableVersion::allFiles).toList();
    }

    /// Whether it or one of its bases has the file with this digest.
    boolean reaches(String digest) {
        return find(digest) != null;
    }

    /// Reads only as much of the chain as it takes.
    private @Nullable Holding find(String digest) {
        if (chain.isEmpty()) {
            chain.add(place);
            index(place, contents);
        }
        while (!byDigest.containsKey(digest) && nextBase != null) {
            checkCancelled.run();
            BackupPlace later = chain.getLast();
            BackupPlace base = bases.apply(later, nextBase);
            boolean circular =
                    chain.stream().anyMatch(known -> known.toString().equals(base.toString()));
            if (circular) {
                throw new CoppiceException(
                        ErrorCode.BACKUP_DAMAGED,
                        "The backup "
                                + base
                                + " is among its own bases, so one of them has been replaced");
            }
            Snapshot older = readBase(base, later);
            chain.add(base);
            index(base, older);
            files(older).forEach(DiskPart::close);
        }
        return byDigest.get(digest);
    }

    private Snapshot readBase(BackupPlace base, BackupPlace later) {
        try {
            return read(base).snapshot;
        } catch (CoppiceException failure) {
            if (failure.code() != ErrorCode.BACKUP_NOT_FOUND) {
                throw failure;
            }
            throw new CoppiceException(
                    ErrorCode.NO_BASE_BACKUP,
                    "The backup "
                            + later
                            + " builds on "
                            + base
                            + ", where there is no finished backup. Put that one back, or name its new place with SETTINGS base_backup = ...",
                    failure);
        }
    }

    private void index(BackupPlace holder, Snapshot snapshot) {
        for (DiskPart part : files(snapshot)) {
            SavedPart saved = saved(part, snapshot);
            if (!snapshot.state().containsKey(INHERITED_KEY + part.entry().id())
                    && holder.holds(saved)) {
                byDigest.putIfAbsent(
                        saved.digest().isEmpty()
                                ? WholeFiles.digest(store.disk(), part.path(), checkCancelled)
                                : saved.digest(),
                        new Holding(holder, saved));
            }
        }
        nextBase = snapshot.state().get(BASE_KEY);
    }

    /// Only a folder has parts without a digest, for which this gives an empty one.
    private static SavedPart saved(DiskPart part, Snapshot snapshot) {
        return new SavedPart(
                part.entry().fileName(),
                part.entry().bytes(),
                snapshot.state().getOrDefault(OWN_KEY + part.entry().id(), ""));
    }

    /// Copies one of its parts to a local path, and checks every byte of the copy.
    void fetch(DiskPart part, Path target) {
        String inherited = contents.state().get(INHERITED_KEY + part.entry().id());
        Holding holding =
                inherited == null ? new Holding(place, saved(part, contents)) : find(inherited);
        if (holding == null || !holding.place.holds(holding.part)) {
            throw damaged(
                    place,
                    part,
                    holding == null
                            ? "is in none of its bases"
                            : "is missing, or has the wrong size");
        }
        String digest = inherited == null ? holding.part.digest() : inherited;
        boolean whole = false;
        try {
            holding.place.fetch(holding.part, target);
            whole =
                    digest.isEmpty()
                            ? new DiskPart(part.entry(), store.disk(), target, null)
                                    .check(checkCancelled)
                                    .isEmpty()
                            : digest.equals(
                                    WholeFiles.digest(store.disk(), target, checkCancelled));
        } finally {
            if (!whole) {
                BackupFiles.delete(store.disk(), target);
            }
        }
        if (!whole) {
            throw damaged(holding.place, part, "does not have the bytes that were saved");
        }
    }

    private static CoppiceException damaged(BackupPlace place, DiskPart part, String how) {
        return new CoppiceException(
                ErrorCode.BACKUP_DAMAGED,
                "The backup "
                        + place
                        + " is damaged: the part "
                        + part.entry().name()
                        + " "
                        + how
                        + ". Restore the tables that do not have it one by one, or use another backup");
    }

    /// Reads a part as a restore would, and keeps nothing.
    public void check(DiskPart part) {
        Path copy = store.newSpillPath();
        fetch(part, copy);
        BackupFiles.delete(store.disk(), copy);
    }

    @Override
    public void close() {
        files(contents).forEach(DiskPart::close);
    }
}
