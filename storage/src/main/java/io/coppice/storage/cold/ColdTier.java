package io.coppice.storage.cold;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.io.Waits;
import io.coppice.io.s3.Bucket;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FarFile;
import io.coppice.storage.file.FarFile.Stretch;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.file.Folders;
import io.coppice.storage.file.WholeFiles;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The disks of one data directory that lie in buckets, and the moves of parts between them and it.
///
/// A move takes three steps, each durable before the next:
///
/// 1. The part's [LocalSections] are written to `cold/DISK/OBJECT`.
/// 2. The whole part is sent as that object.
/// 3. A [Pointer] takes the place of the part's file.
///
/// So `cold/` names every object that may exist, and one without a pointer is left over, whether
/// from a merge or from a crash. [#sweep] deletes it, and then its name. No bucket is ever listed,
/// so nothing is deleted that this directory did not write.
public final class ColdTier implements AutoCloseable {
    private static final String FOLDER = "cold";
    private static final Duration BETWEEN_TURNS = Duration.ofMillis(20);

    private final Disk local;
    private final Path directory;
    private final TieredDisk tiered;
    private final ColdDisk.Traffic traffic = new ColdDisk.Traffic();
    private final Map<String, ColdDisk> disks = new ConcurrentSkipListMap<>();
    private final Map<Pointer, ColdObject> objects = new ConcurrentHashMap<>();
    private final Set<Path> moving = ConcurrentHashMap.newKeySet();
    private final Set<Pointer> arriving = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean untidy = new AtomicBoolean(true);
    private final ReentrantLock sweeping = new ReentrantLock();

    /// Changes nothing, and makes no request.
    public ColdTier(Disk local, Path directory) throws IOException {
        this.local = local;
        this.directory = directory;
        tiered = new TieredDisk(local, directory, this::object, () -> untidy.set(true));
        if (local.exists(folder(directory))) {
            tiered.load();
        }
    }

    public static Path folder(Path directory) {
        return directory.resolve(FOLDER);
    }

    /// What all files of the directory are read through.
    public Disk files() {
        return tiered;
    }

    public ColdDisk.Traffic traffic() {
        return traffic;
    }

    private ColdObject object(Pointer pointer) {
        return objects.computeIfAbsent(
                pointer,
                _ ->
                        new ColdObject(
                                pointer, local, sectionsFile(pointer), () -> disk(pointer.disk())));
    }

    private Path sectionsFile(Pointer pointer) {
        return folder(directory).resolve(pointer.disk()).resolve(pointer.object());
    }

    /// The name of the disk on which a part lies.
    public static String diskOf(Part part) {
        FarFile far = part instanceof DiskPart file ? file.far() : null;
        return far == null ? DiskDefinition.LOCAL : far.diskName();
    }

    /// In order of their names.
    public List<ColdDisk> disks() {
        return List.copyOf(disks.values());
    }

    public ColdDisk disk(String name) {
        ColdDisk disk = disks.get(name);
        if (disk == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_DISK,
                    "There is no disk or volume "
                            + name
                            + ". Define it with CREATE DISK "
                            + name
                            + " AS S3('url', 'key id', 'secret key')."
                            + Suggestions.hint(name, disks.keySet()));
        }
        return disk;
    }

    /// Adds a disk, or replaces the one of its name.
    public void define(DiskDefinition definition) {
        retire(disks.put(definition.name(), new ColdDisk(definition, traffic)));
        untidy.set(true);
    }

    /// Fails unless a definition works, and leads to the objects that the disk of its name has.
    public void probe(DiskDefinition definition, Runnable checkCancelled) {
        ColdDisk disk = new ColdDisk(definition, traffic);
        try {
            if (definition.owned()) {
                disk.probe(checkCancelled);
            }
            tiered.pointedTo().stream()
                    .filter(object -> object.diskName().equals(definition.name()))
                    .findAny()
                    .ifPresent(object ->
                            Waits.await(
                                    disk.fetch(object.pointer().object(), new Stretch(0, 1)),
                                    checkCancelled));
        } finally {
            disk.close();
        }
    }

    /// Whether any object of a disk may exist.
    public boolean isInUse(String name) {
        return !recorded(name).isEmpty();
    }

    /// Takes a disk out of use, or fails if any of its objects is still this directory's to delete.
    public void forget(String name) {
        ColdDisk disk = disks.remove(name);
        if (disk == null) {
            return;
        }
        try {
            if (arriving.stream().anyMatch(pointer -> pointer.disk().equals(name))
                    || tiered.pointedTo().stream()
                            .anyMatch(object -> object.diskName().equals(name))
                    || (disk.definition().owned() && isInUse(name))) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The disk "
                                + name
                                + " still has parts, which a running statement reads or a table keeps for its past. Try again later");
            }
            new Folders(local).delete(folder(directory).resolve(name));
        } catch (CoppiceException failure) {
            disks.put(name, disk);
            throw failure;
        }
        retire(disk);
    }

    private void retire(@Nullable ColdDisk disk) {
        if (disk != null) {
            disk.close();
            dropCaches();
        }
    }

    public void dropCaches() {
        objects.values().forEach(ColdObject::disconnect);
    }

    /// Moves a part's bytes to a disk, unless they lie there. The caller keeps the part alive.
    public void move(DiskPart part, String target, Runnable checkCancelled) {
        while (!moving.add(part.path())) {
            checkCancelled.run();
            LockSupport.parkNanos(BETWEEN_TURNS.toNanos());
        }
        Path draft = part.sideFiles().newDraft();
        try {
            ColdObject now = tiered.far(part.path());
            if (!target.equals(DiskDefinition.LOCAL)) {
                if (now == null || !now.diskName().equals(target) || now.lacksStatistics()) {
                    moveOut(part, writable(target), draft, checkCancelled);
                }
            } else if (now != null) {
                tiered.download(now, draft, checkCancelled);
                if (!WholeFiles.digest(local, draft, checkCancelled).equals(now.digest())) {
                    throw FileErrors.damaged(
                            part.path(), "its object does not have the bytes that were sent");
                }
                tiered.replace(part.path(), draft, null);
            }
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(part.path(), failure);
        } finally {
            moving.remove(part.path());
            discard(draft);
        }
    }

    /// If this fails, the next opening of the directory does it.
    private void discard(Path draft) {
        try {
            local.delete(draft);
        } catch (IOException failure) {
            System.getLogger(ColdTier.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Cannot delete " + draft + ": " + failure.getMessage());
        }
    }

    private void moveOut(DiskPart part, ColdDisk disk, Path draft, Runnable checkCancelled)
            throws IOException {
        // Damage must be found while the part can still be mended here.
        part.verify(checkCancelled);
        Pointer pointer =
                Pointer.toNewObject(
                        disk.definition().name(),
                        part.entry(),
                        WholeFiles.digest(tiered, part.path(), checkCancelled));
        Path folder = requireNonNull(sectionsFile(pointer).getParent());
        arriving.add(pointer);
        try {
            local.list(folder);
            LocalSections.write(tiered, sectionsFile(pointer), part);
            local.syncDirectory(folder);
            disk.upload(pointer.object(), tiered, part.path(), checkCancelled);
            pointer.write(local, draft);
            tiered.replace(part.path(), draft, object(pointer));
            part.releaseFile();
        } catch (IOException | RuntimeException failure) {
            untidy.set(true);
            throw failure;
        } finally {
            arriving.remove(pointer);
        }
        local.syncDirectory(requireNonNull(part.path().getParent()));
    }

    /// Whether parts can move to a disk.
    public boolean isWritable(String name) {
        ColdDisk disk = disks.get(name);
        return disk != null && disk.definition().owned();
    }

    private ColdDisk writable(String name) {
        ColdDisk disk = disk(name);
        if (!disk.definition().owned()) {
            throw new CoppiceException(
                    ErrorCode.READONLY,
                    "The disk "
                            + name
                            + " is only read, since this data directory is a copy of the one that made it. If the original is gone for good, run ALTER DISK "
                            + name
                            + " CLAIM");
        }
        return disk;
    }

    private List<String> names(Path folder) {
        return new Folders(local).list(folder);
    }

    private List<Pointer> recorded(String disk) {
        return names(folder(directory).resolve(disk)).stream()
                .map(name -> new Pointer(disk, name))
                .filter(Pointer::isWellFormed)
                .toList();
    }

    /// Deletes the objects that no part needs, or fails.
    ///
    /// @param live the parts that tables have. The object of one whose pointer is lost stays.
    public void sweep(Supplier<Stream<DiskPart>> live, Runnable checkCancelled) {
        while (!sweeping.tryLock()) {
            checkCancelled.run();
            LockSupport.parkNanos(BETWEEN_TURNS.toNanos());
        }
        try {
            if (untidy.getAndSet(false)) {
                List<CoppiceException> failures = new ArrayList<>();
                for (String disk : disks.keySet()) {
                    try {
                        sweep(disk, live, checkCancelled);
                    } catch (CoppiceException failure) {
                        failures.add(failure);
                    }
                }
                if (!failures.isEmpty()) {
                    throw failures.getFirst();
                }
            }
        } catch (RuntimeException failure) {
            untidy.set(true);
            throw failure;
        } finally {
            sweeping.unlock();
        }
    }

    private void sweep(String name, Supplier<Stream<DiskPart>> live, Runnable checkCancelled) {
        // In this order: an object that has arrived has its pointer, and one without either never
        // gets one.
        Set<Pointer> unused = new HashSet<>(recorded(name));
        // A part that has lost its statistics has lost its object's record too.
        objects.keySet().stream()
                .filter(pointer -> pointer.disk().equals(name))
                .forEach(unused::add);
        untidy.compareAndSet(false, unused.removeAll(Set.copyOf(arriving)));
        tiered.pointedTo().forEach(object -> unused.remove(object.pointer()));
        if (unused.isEmpty()) {
            return;
        }
        live.get()
                .filter(part -> !hasFile(part))
                .forEach(part ->
                        unused.removeIf(pointer -> pointer.bytes() == part.entry().bytes()));
        ColdDisk disk = writable(name);
        try (Bucket client = disk.connect(checkCancelled)) {
            // No crash may bring back a pointer whose object is gone.
            local.syncDirectory(directory.resolve("parts"));
            for (Pointer pointer : unused) {
                try {
                    disk.object(client, pointer.object()).delete();
                } catch (IOException failure) {
                    checkCancelled.run();
                    throw disk.failed("delete", pointer.object(), failure);
                }
                Optional.ofNullable(objects.remove(pointer)).ifPresent(ColdObject::close);
                local.delete(sectionsFile(pointer));
            }
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(folder(directory), failure);
        }
    }

    private boolean hasFile(DiskPart part) {
        try {
            return tiered.read(part.path(), 0, 0, new byte[0]) == part.entry().bytes();
        } catch (IOException _) {
            return false;
        }
    }

    @Override
    public void close() {
        disks.values().forEach(ColdDisk::close);
        objects.values().forEach(ColdObject::close);
    }
}
