package io.coppice.storage.file;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The files beside one part, such as its indexes. Each is named after the part, as in
/// `all_7_0.part.NAME`, and goes when the part does.
///
/// The commit log does not list them. A file is written as a draft, synced and renamed, so a crash
/// leaves all of it or a draft. Opening the directory deletes drafts, and files without a part.
public final class SideFiles {
    private static final String DRAFT = ".draft";
    private static final AtomicLong DRAFTS = new AtomicLong();
    private static final AtomicLong CHANGES = new AtomicLong();

    private final Disk disk;
    private final Path part;
    private volatile List<SideFile> files = List.of();
    private boolean deleted;

    public SideFiles(Disk disk, Path part) {
        this.disk = disk;
        this.part = part;
    }

    /// Rises whenever any part gains or loses a file, which tells that a list of them is stale.
    public static long changes() {
        return CHANGES.get();
    }

    public List<SideFile> all() {
        return files;
    }

    public @Nullable SideFile find(String name) {
        for (SideFile file : files) {
            if (file.name().equals(name)) {
                return file;
            }
        }
        return null;
    }

    /// Takes on a file that was found when the directory was opened, unless it is a draft.
    public synchronized boolean adopt(String name) {
        if (name.endsWith(DRAFT)) {
            return false;
        }
        update(Stream.concat(files.stream(), Stream.of(new SideFile(disk, path(name), name))));
        return true;
    }

    /// A new path at which to write a file for [#publish].
    public Path newDraft() {
        return path(DRAFTS.incrementAndGet() + DRAFT);
    }

    /// Gives a synced draft its name, in place of any file that has it. If the part has gone
    /// meanwhile, the draft goes too.
    public void publish(Path draft, String name) {
        try {
            synchronized (this) {
                if (deleted) {
                    return;
                }
                drop(name);
                disk.rename(draft, path(name));
                boolean _ = adopt(name);
            }
            disk.syncDirectory(requireNonNull(part.getParent()));
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(path(name), failure);
        } finally {
            remove(draft);
        }
    }

    /// Deletes a file, if it is there. One that is pinned goes with its last pin.
    public synchronized void drop(String name) {
        SideFile file = find(name);
        if (file != null) {
            update(files.stream().filter(other -> !other.name().equals(name)));
            file.retire(() -> removeUnlessReplaced(name));
        }
    }

    private synchronized void removeUnlessReplaced(String name) {
        if (find(name) == null) {
            remove(path(name));
        }
    }

    public void close() {
        files.forEach(SideFile::close);
    }

    /// Deletes all files, and takes no more.
    public synchronized void delete() {
        deleted = true;
        files.forEach(file -> drop(file.name()));
    }

    private void update(Stream<SideFile> changed) {
        files = changed.toList();
        CHANGES.incrementAndGet();
    }

    private Path path(String name) {
        return part.resolveSibling(part.getFileName() + "." + name);
    }

    /// If this fails, the file is found again when the directory is next opened.
    private void remove(Path file) {
        try {
            disk.delete(file);
        } catch (IOException failure) {
            System.getLogger(SideFiles.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Cannot delete " + file + ": " + failure.getMessage());
        }
    }
}
