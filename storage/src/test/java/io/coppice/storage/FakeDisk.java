package io.coppice.storage;

import io.coppice.storage.file.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/// A disk in memory that knows what was synced, can fill up, and can fail at any call that changes
/// something.
public final class FakeDisk implements Disk {
    private static final int SECTOR = 16;

    private final Map<Path, File> names = new HashMap<>();
    private final Map<Path, File> durableNames = new HashMap<>();
    private int calls;
    private int firstFailing = Integer.MAX_VALUE;
    private int lastFailing;
    private int fullFrom = Integer.MAX_VALUE;
    private int openHandles;
    private Runnable watcher = () -> {};

    private static final class File {
        byte[] bytes = {};
        byte[] synced = {};
    }

    /// Fails the calls with these numbers, counted from now.
    public synchronized void failCalls(int first, int last) {
        calls = 0;
        firstFailing = first;
        lastFailing = last;
    }

    public synchronized boolean hasFailed() {
        return calls > firstFailing;
    }

    /// From the call with this number, counted from now, no file can be made or can grow.
    public synchronized void fillAt(int call) {
        calls = 0;
        fullFrom = call;
    }

    public synchronized boolean isFull() {
        return calls > fullFrom;
    }

    public void makeRoom() {
        fillAt(Integer.MAX_VALUE);
    }

    public synchronized void beforeEachCall(Runnable action) {
        watcher = action;
    }

    public synchronized int openHandles() {
        return openHandles;
    }

    /// What a power cut may leave: each unsynced name and each unsynced stretch of a file is there
    /// or not.
    public synchronized FakeDisk afterPowerCut(Random random) {
        FakeDisk disk = new FakeDisk();
        Stream.concat(names.keySet().stream(), durableNames.keySet().stream())
                .distinct()
                .sorted()
                .forEach(path -> {
                    File file = (random.nextBoolean() ? names : durableNames).get(path);
                    if (file != null) {
                        File left = torn(file, random);
                        disk.names.put(path, left);
                        disk.durableNames.put(path, left);
                    }
                });
        return disk;
    }

    private static File torn(File file, Random random) {
        File left = new File();
        int shorter = Math.min(file.synced.length, file.bytes.length);
        left.bytes =
                Arrays.copyOf(
                        file.synced,
                        shorter
                                + random.nextInt(
                                        Math.abs(file.bytes.length - file.synced.length) + 1));
        int end = Math.min(left.bytes.length, file.bytes.length);
        boolean whole = random.nextInt(3) == 0;
        for (int at = 0; at < end; at += SECTOR) {
            if (whole || random.nextInt(8) > 0) {
                System.arraycopy(file.bytes, at, left.bytes, at, Math.min(SECTOR, end - at));
            }
        }
        left.synced = left.bytes.clone();
        return left;
    }

    /// A file's own bytes, to damage.
    public synchronized byte[] bytes(Path file) {
        return names.get(file).bytes;
    }

    public synchronized void replace(Path file, byte[] bytes) {
        names.get(file).bytes = bytes;
    }

    private void call(boolean takesRoom) throws IOException {
        watcher.run();
        int number = calls++;
        if ((number >= firstFailing && number <= lastFailing) || (takesRoom && isFull())) {
            throw new IOException("No space left on device");
        }
    }

    @Override
    public synchronized Output openOutput(Path path) throws IOException {
        call(!names.containsKey(path));
        File file = names.computeIfAbsent(path, _ -> new File());
        openHandles++;
        return new Output() {
            @Override
            public void write(long position, byte[] bytes, int length) throws IOException {
                synchronized (FakeDisk.this) {
                    call(position + length > file.bytes.length);
                    if (position + length > file.bytes.length) {
                        file.bytes = Arrays.copyOf(file.bytes, (int) position + length);
                    }
                    System.arraycopy(bytes, 0, file.bytes, (int) position, length);
                }
            }

            @Override
            public void sync() throws IOException {
                synchronized (FakeDisk.this) {
                    call(false);
                    file.synced = file.bytes.clone();
                }
            }

            @Override
            public void close() {
                closed();
            }
        };
    }

    private synchronized void closed() {
        openHandles--;
    }

    private File existing(Path path) throws NoSuchFileException {
        File file = names.get(path);
        if (file == null) {
            throw new NoSuchFileException(path.toString());
        }
        return file;
    }

    @Override
    public synchronized Input openInput(Path path) throws IOException {
        File file = existing(path);
        openHandles++;
        return new Input() {
            @Override
            public MemorySegment bytes() {
                return MemorySegment.ofArray(file.bytes);
            }

            @Override
            public void close() {
                closed();
            }
        };
    }

    /// A directory exists as long as it holds a file.
    @Override
    public synchronized List<String> list(Path directory) {
        return names.keySet().stream()
                .filter(path -> path.startsWith(directory))
                .map(path -> directory.relativize(path).getName(0).toString())
                .distinct()
                .sorted()
                .toList();
    }

    @Override
    public synchronized boolean exists(Path path) {
        return names.keySet().stream().anyMatch(name -> name.startsWith(path));
    }

    @Override
    public synchronized void link(Path existing, Path name) throws IOException {
        call(false);
        if (names.putIfAbsent(name, existing(existing)) != null) {
            throw new FileAlreadyExistsException(name.toString());
        }
    }

    @Override
    public synchronized Space space(Path directory) {
        return new Space(Long.MAX_VALUE, isFull() ? 0 : Long.MAX_VALUE);
    }

    @Override
    public synchronized void rename(Path from, Path to) throws IOException {
        call(false);
        boolean isFile = names.containsKey(from);
        for (Map<Path, File> moved : isFile ? List.of(names) : List.of(names, durableNames)) {
            moved.keySet().stream()
                    .filter(path -> path.startsWith(from))
                    .toList()
                    .forEach(path ->
                            moved.put(to.resolve(from.relativize(path)), moved.remove(path)));
        }
    }

    @Override
    public synchronized void delete(Path file) throws IOException {
        call(false);
        names.remove(file);
    }

    @Override
    public synchronized void syncDirectory(Path directory) throws IOException {
        call(false);
        durableNames.keySet().removeIf(path -> directory.equals(path.getParent()));
        names.forEach((path, file) -> {
            if (directory.equals(path.getParent())) {
                durableNames.put(path, file);
            }
        });
    }

    @Override
    public Closeable tryLock(Path file) {
        return () -> {};
    }
}
