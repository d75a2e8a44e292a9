package io.coppice.storage;

import io.coppice.storage.file.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/// A disk in memory that knows what was synced, and can fail at any call that changes something.
public final class FakeDisk implements Disk {
    private final Map<Path, File> names = new HashMap<>();
    private final Map<Path, File> durableNames = new HashMap<>();
    private int calls;
    private int firstFailing = Integer.MAX_VALUE;
    private int lastFailing;
    private int openHandles;

    private static final class File {
        byte[] bytes = {};
        byte[] synced = {};
    }

    /// Fails the calls with these numbers, counted from now.
    public void failCalls(int first, int last) {
        calls = 0;
        firstFailing = first;
        lastFailing = last;
    }

    public boolean hasFailed() {
        return calls > firstFailing;
    }

    public int openHandles() {
        return openHandles;
    }

    /// What a power cut may leave: each unsynced name and each unsynced stretch of a file is there
    /// or not.
    public FakeDisk afterPowerCut(Random random) {
        FakeDisk disk = new FakeDisk();
        Stream.concat(names.keySet().stream(), durableNames.keySet().stream())
                .distinct()
                .sorted()
                .forEach(path -> {
                    File file = (random.nextBoolean() ? names : durableNames).get(path);
                    if (file != null) {
                        File left = new File();
                        int shorter = Math.min(file.synced.length, file.bytes.length);
                        left.bytes =
                                Arrays.copyOf(
                                        file.synced,
                                        shorter
                                                + random.nextInt(
                                                        Math.abs(
                                                                        file.bytes.length
                                                                                - file.synced
                                                                                        .length)
                                                                + 1));
                        for (int at = 0;
                                at < Math.min(left.bytes.length, file.bytes.length);
                                at += 16) {
                            if (random.nextInt(8) > 0) {
                                System.arraycopy(
                                        file.bytes,
                                        at,
                                        left.bytes,
                                        at,
                                        Math.min(
                                                16,
                                                Math.min(left.bytes.length, file.bytes.length)
                                                        - at));
                            }
                        }
                        left.synced = left.bytes.clone();
                        disk.names.put(path, left);
                        disk.durableNames.put(path, left);
                    }
                });
        return disk;
    }

    /// A file's own bytes, to damage.
    public byte[] bytes(Path file) {
        return names.get(file).bytes;
    }

    public void replace(Path file, byte[] bytes) {
        names.get(file).bytes = bytes;
    }

    private void call() throws IOException {
        int number = calls++;
        if (number >= firstFailing && number <= lastFailing) {
            throw new IOException("No space left on device");
        }
    }

    @Override
    public Output openOutput(Path path) throws IOException {
        call();
        File file = names.computeIfAbsent(path, _ -> new File());
        openHandles++;
        return new Output() {
            @Override
            public void write(long position, byte[] bytes, int length) throws IOException {
                call();
                file.bytes =
                        Arrays.copyOf(
                                file.bytes, Math.max(file.bytes.length, (int) position + length));
                System.arraycopy(bytes, 0, file.bytes, (int) position, length);
            }

            @Override
            public void truncate(long length) throws IOException {
                call();
                file.bytes = Arrays.copyOf(file.bytes, (int) length);
            }

            @Override
            public void sync() throws IOException {
                call();
                file.synced = file.bytes.clone();
            }

            @Override
            public void close() {
                openHandles--;
            }
        };
    }

    @Override
    public Input openInput(Path path) throws IOException {
        File file = names.get(path);
        if (file == null) {
            throw new NoSuchFileException(path.toString());
        }
        openHandles++;
        return new Input() {
            @Override
            public MemorySegment bytes() {
                return MemorySegment.ofArray(file.bytes);
            }

            @Override
            public void close() {
                openHandles--;
            }
        };
    }

    @Override
    public List<String> list(Path directory) {
        return names.keySet().stream()
                .filter(path -> directory.equals(path.getParent()))
                .map(path -> path.getFileName().toString())
                .sorted()
                .toList();
    }

    @Override
    public boolean exists(Path path) {
        return names.keySet().stream().anyMatch(name -> name.startsWith(path));
    }

    @Override
    public void link(Path existing, Path name) throws IOException {
        call();
        names.put(name, names.get(existing));
    }

    @Override
    public Space space(Path directory) {
        return new Space(Long.MAX_VALUE, Long.MAX_VALUE);
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        call();
        names.put(to, names.remove(from));
    }

    @Override
    public void delete(Path file) throws IOException {
        call();
        names.remove(file);
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        call();
        durableNames.keySet().removeIf(path -> directory.equals(path.getParent()));
        list(directory)
                .forEach(name ->
                        durableNames.put(
                                directory.resolve(name), names.get(directory.resolve(name))));
    }

    @Override
    public Closeable tryLock(Path file) {
        return () -> {};
    }
}
