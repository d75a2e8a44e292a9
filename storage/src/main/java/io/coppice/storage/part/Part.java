package io.coppice.storage.part;

import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/// A part of a table. Its file is opened at first use, so a damaged one fails only its own table's
/// queries.
public final class Part {
    private final PartEntry entry;
    private final Disk disk;
    private final Path path;
    private volatile @Nullable PartFile file;

    public Part(PartEntry entry, Disk disk, Path directory) {
        this.entry = entry;
        this.disk = disk;
        this.path = directory.resolve(entry.name() + PartEntry.SUFFIX);
    }

    public PartEntry entry() {
        return entry;
    }

    public Path path() {
        return path;
    }

    public PartFile file() {
        PartFile opened = file;
        return opened != null ? opened : open();
    }

    private synchronized PartFile open() {
        PartFile opened = file;
        if (opened == null) {
            opened = PartFile.open(disk, path);
            if (opened.size() != entry.bytes()
                    || opened.rows() != entry.rows()
                    || !opened.partition().id().equals(entry.partitionId())) {
                opened.close();
                throw FileErrors.damaged(
                        path,
                        "it is not the part of "
                                + entry.rows()
                                + " rows and "
                                + entry.bytes()
                                + " bytes that was committed");
            }
            file = opened;
        }
        return opened;
    }

    /// Lets go of the file. No reader may be left.
    public synchronized void close() {
        PartFile opened = file;
        if (opened != null) {
            file = null;
            opened.close();
        }
    }

    /// Closes the file and deletes it. If that fails, the next opening of the directory does it.
    public void delete() {
        close();
        try {
            disk.delete(path);
        } catch (IOException failure) {
            System.getLogger(Part.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Cannot delete " + path + ": " + failure.getMessage());
        }
    }
}
