package io.coppice.storage.cold;

import static java.util.Objects.requireNonNull;

import io.coppice.io.Waits;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FarFile.Stretch;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.file.ReadCaches;
import io.coppice.storage.part.PartEntry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// The local disk, on which a [Pointer] in `parts/` reads as the file that it points to.
///
/// A pointer takes the place of a part's file in one rename, under the same name. So a move is no
/// commit: the part keeps its id, its marks and its side files, and readers go on through it.
/// Pointers never leave `parts/`, so that what is detached, frozen or sent is a whole file.
final class TieredDisk implements Disk {
    private final Disk local;
    private final Path directory;
    private final Function<Pointer, ColdObject> objects;
    private final Runnable onUnlink;

    /// All pointers. A path is entered before its file is one, and taken out after it no longer is.
    private final Map<Path, ColdObject> pointers = new ConcurrentHashMap<>();

    /// @param onUnlink runs when an object has lost one of its pointers
    TieredDisk(
            Disk local, Path directory, Function<Pointer, ColdObject> objects, Runnable onUnlink) {
        this.local = local;
        this.directory = directory;
        this.objects = objects;
        this.onUnlink = onUnlink;
    }

    /// Finds the pointers among the files.
    void load() throws IOException {
        Path parts = directory.resolve("parts");
        for (String name : local.exists(parts) ? local.list(parts) : List.<String>of()) {
            Pointer pointer =
                    name.endsWith(PartEntry.SUFFIX)
                            ? Pointer.read(local, parts.resolve(name))
                            : null;
            if (pointer != null) {
                pointers.put(parts.resolve(name), objects.apply(pointer));
            }
        }
    }

    synchronized Set<ColdObject> pointedTo() {
        return Set.copyOf(pointers.values());
    }

    /// Puts a synced draft in the place of a part's file.
    ///
    /// @param object what the draft points to, unless it is the whole file
    void replace(Path file, Path draft, @Nullable ColdObject object) throws IOException {
        ColdObject before;
        synchronized (this) {
            before = object == null ? pointers.get(file) : pointers.put(file, object);
            try {
                local.rename(draft, file);
            } catch (IOException failure) {
                pointers.compute(file, (_, _) -> before);
                throw failure;
            }
            if (object == null) {
                pointers.remove(file);
            }
        }
        if (before != null) {
            onUnlink.run();
        }
    }

    @Override
    public @Nullable ColdObject far(Path file) {
        return pointers.isEmpty() ? null : pointers.get(file);
    }

    @Override
    public long read(Path file, long offset, int length, byte[] buffer) throws IOException {
        ColdObject object = far(file);
        if (object == null) {
            long size = local.read(file, offset, length, buffer);
            // It may have become a pointer meanwhile.
            return size > Pointer.MOST_BYTES || far(file) == null
                    ? size
                    : read(file, offset, length, buffer);
        }
        long end = Math.min(object.size(), offset + length);
        if (offset < end) {
            System.arraycopy(
                    object.fetch(new Stretch(offset, end)), 0, buffer, 0, (int) (end - offset));
        }
        return object.size();
    }

    /// A cold part is fetched into a file without a name.
    @Override
    public Input openInput(Path file) throws IOException {
        ColdObject object = far(file);
        if (object == null) {
            Input input = local.openInput(file);
            if (input.bytes().byteSize() > Pointer.MOST_BYTES || far(file) == null) {
                return input;
            }
            input.close();
            return openInput(file);
        }
        Path copy = directory.resolve("spill").resolve(UUID.randomUUID() + ".spill");
        download(object, copy, Waits::checkCancelled);
        try {
            return local.openInput(copy);
        } finally {
            local.delete(copy);
        }
    }

    /// Writes an object as a synced local file, or leaves none.
    void download(ColdObject object, Path file, Runnable checkCancelled) throws IOException {
        boolean whole = false;
        try (Output output = local.openOutput(file)) {
            AtomicLong written = new AtomicLong();
            object.stream(
                    checkCancelled,
                    bytes -> {
                        try {
                            output.write(written.getAndAdd(bytes.length), bytes, bytes.length);
                        } catch (IOException failure) {
                            throw FileErrors.cannotWrite(file, failure);
                        }
                    });
            output.sync();
            whole = true;
        } finally {
            if (!whole) {
                local.delete(file);
            }
        }
    }

    @Override
    public void link(Path existing, Path name) throws IOException {
        ColdObject object;
        synchronized (this) {
            object = far(existing);
            if (object == null || requireNonNull(name.getParent()).endsWith("parts")) {
                local.link(existing, name);
                pointers.compute(name, (_, _) -> object);
                return;
            }
        }
        download(object, name, Waits::checkCancelled);
    }

    @Override
    public void delete(Path file) throws IOException {
        local.delete(file);
        if (far(file) != null) {
            synchronized (this) {
                pointers.remove(file);
            }
            onUnlink.run();
        }
    }

    @Override
    public Output openOutput(Path file) throws IOException {
        return local.openOutput(file);
    }

    @Override
    public ReadCaches caches() {
        return local.caches();
    }

    @Override
    public List<String> list(Path folder) throws IOException {
        return local.list(folder);
    }

    @Override
    public boolean exists(Path path) {
        return local.exists(path);
    }

    @Override
    public Space space(Path folder) throws IOException {
        return local.space(folder);
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        local.rename(from, to);
    }

    @Override
    public void syncDirectory(Path folder) throws IOException {
        local.syncDirectory(folder);
    }

    @Override
    public @Nullable Closeable tryLock(Path file) throws IOException {
        return local.tryLock(file);
    }
}
