package io.coppice.storage.file;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The machine's own file system.
public final class LocalDisk implements Disk {
    // Mappings are scarce, and small files are the many.
    private static final long SMALLEST_MAPPED = 32 * 1024;
    private static final int LARGEST_TRANSFER = 1 << 20;

    // Closing any handle of a file drops the process's lock on it, so a held one must not be opened
    // again.
    private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

    private final ReadCaches caches;
    private final boolean durable;

    public LocalDisk() {
        this(ReadCaches.SHARED);
    }

    public LocalDisk(ReadCaches caches) {
        this(caches, true);
    }

    private LocalDisk(ReadCaches caches, boolean durable) {
        this.caches = caches;
        this.durable = durable;
    }

    /// For a directory that ends with its process. Nothing is synced, since a sync may wait for all
    /// that others have written.
    public static LocalDisk temporary() {
        return new LocalDisk(ReadCaches.SHARED, false);
    }

    @Override
    public ReadCaches caches() {
        return caches;
    }

    private record Contents(MemorySegment bytes, @Nullable Arena arena) implements Input {
        @Override
        public void close() {
            if (arena != null) {
                arena.close();
            }
        }
    }

    /// Not a channel, which an interrupt of any writer would close for all.
    private record OpenFile(RandomAccessFile file, boolean durable) implements Output {
        @Override
        public void write(long position, byte[] bytes, int length) throws IOException {
            file.seek(position);
            for (int at = 0; at < length; at += LARGEST_TRANSFER) {
                file.write(bytes, at, Math.min(LARGEST_TRANSFER, length - at));
            }
        }

        @Override
        public void sync() throws IOException {
            if (durable) {
                file.getFD().sync();
            }
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }

    @Override
    public Output openOutput(Path file) throws IOException {
        return new OpenFile(new RandomAccessFile(file.toFile(), "rw"), durable);
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // The input owns the arena, and closes it.
    public Input openInput(Path file) throws IOException {
        if (Files.size(file) < SMALLEST_MAPPED) {
            return new Contents(MemorySegment.ofArray(Files.readAllBytes(file)), null);
        }
        Arena arena = Arena.ofShared();
        try (FileChannel channel = FileChannel.open(file)) {
            return new Contents(
                    channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena), arena);
        } catch (IOException failure) {
            arena.close();
            throw failure;
        }
    }

    @Override
    public long read(Path file, long offset, int length, byte[] buffer) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            // The channel goes through a native buffer of the size that it is asked for, and keeps
            // that.
            for (int at = 0, count = 0; at < length && count >= 0; at += count) {
                count =
                        channel.read(
                                ByteBuffer.wrap(
                                        buffer, at, Math.min(LARGEST_TRANSFER, length - at)),
                                offset + at);
            }
            return channel.size();
        }
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        create(directory.toAbsolutePath());
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> entry.getFileName().toString()).toList();
        }
    }

    private void create(Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent != null && !Files.isDirectory(directory)) {
            create(parent);
            Files.createDirectories(directory);
            syncDirectory(parent);
        }
    }

    @Override
    public boolean exists(Path path) {
        return Files.exists(path);
    }

    @Override
    public void link(Path existing, Path name) throws IOException {
        try {
            Files.createLink(name, existing);
        } catch (FileAlreadyExistsException | NoSuchFileException hopeless) {
            throw hopeless;
        } catch (FileSystemException | UnsupportedOperationException _) {
            Files.copy(existing, name);
            try (Output copy = openOutput(name)) {
                copy.sync();
            }
        }
    }

    @Override
    public Space space(Path directory) {
        return new Space(directory.toFile().getTotalSpace(), directory.toFile().getUsableSpace());
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(Path file) throws IOException {
        Files.deleteIfExists(file);
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        if (durable) {
            try (FileChannel channel = FileChannel.open(directory)) {
                channel.force(true);
            }
        }
    }

    @Override
    public @Nullable Closeable tryLock(Path file) throws IOException {
        Path key =
                requireNonNull(file.toAbsolutePath().getParent())
                        .toRealPath()
                        .resolve(file.getFileName());
        if (!LOCKED.add(key)) {
            return null;
        }
        Closeable release = () -> LOCKED.remove(key);
        boolean held = false;
        try {
            FileChannel channel =
                    FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            release =
                    () -> {
                        channel.close();
                        LOCKED.remove(key);
                    };
            held = channel.tryLock() != null;
            return held ? release : null;
        } finally {
            if (!held) {
                release.close();
            }
        }
    }
}
