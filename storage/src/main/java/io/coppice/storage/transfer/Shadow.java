package io.coppice.storage.transfer;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.Folders;
import io.coppice.storage.merge.Work;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Frozen copies of parts, in `shadow/<name>/`. They are hard links, so they take no room until the
/// table moves on.
public final class Shadow {
    private static final String STAGING = ".staging-";

    private Shadow() {}

    /// Freezes some parts, and gives their folder. It appears whole or not at all.
    ///
    /// @param name safe as a file's; without one, the next free number
    public static synchronized Path freeze(
            Work work, TableVersion table, List<Part> parts, @Nullable String name) {
        Store store = work.transaction().store();
        Disk disk = store.disk();
        Folders folders = new Folders(disk);
        Path root = store.directory().resolve("shadow");
        List<String> taken = folders.list(root);
        taken.stream()
                .filter(each -> each.startsWith(STAGING))
                .forEach(each -> folders.delete(root.resolve(each)));
        long next =
                1
                        + taken.stream()
                                .filter(each -> each.matches("[0-9]{1,18}"))
                                .mapToLong(Long::parseLong)
                                .max()
                                .orElse(0);
        Path folder = root.resolve(name == null ? Long.toString(next) : name);
        if (disk.exists(folder)) {
            throw new CoppiceException(
                    ErrorCode.BACKUP_ALREADY_EXISTS,
                    folder + " already exists. Choose another name, or delete it");
        }
        Path staging = root.resolve(STAGING + store.newId());
        folders.create(staging);
        parts.forEach(part ->
                new LoosePart(staging, part.entry().name())
                        .write(disk, table, part, work.checkCancelled()));
        folders.sync(staging);
        Folders.writing(folder, () -> disk.rename(staging, folder));
        folders.sync(root);
        return folder;
    }
}
