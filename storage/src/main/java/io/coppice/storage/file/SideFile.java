package io.coppice.storage.file;

import io.coppice.io.BoundedCache;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/// One file beside a part. All in it follows from the part, so it is never needed: whoever cannot
/// read it does without.
public final class SideFile {
    private final Disk disk;
    private final Path path;
    private final String name;
    private volatile BoundedCache.@Nullable Entry<Object> contents;
    private volatile boolean damaged;
    private @Nullable SectionReader reader;
    private long bytes = -1;
    private boolean closed;
    private int pins;
    private @Nullable Runnable removal;

    SideFile(Disk disk, Path path, String name) {
        this.disk = disk;
        this.path = path;
        this.name = name;
    }

    public String name() {
        return name;
    }

    public Path path() {
        return path;
    }

    public synchronized long bytes() {
        if (bytes < 0) {
            try {
                bytes = disk.read(path, 0, 0, new byte[0]);
            } catch (IOException _) {
                damaged = true;
                return 0;
            }
        }
        return bytes;
    }

    /// What `decode` makes of the file, which is cached, or `null` if that fails. Later reads
    /// through the reader fail once the file is dropped.
    public <T> @Nullable T open(
            FileKind kind,
            Class<T> type,
            Function<SectionReader, T> decode,
            ToLongFunction<T> heapBytes) {
        var entry = contents;
        Object known = entry == null ? null : entry.get();
        if (known != null || damaged) {
            return damaged ? null : type.cast(known);
        }
        try {
            T decoded = decode.apply(reader(kind));
            keep(decoded, heapBytes.applyAsLong(decoded));
            return decoded;
        } catch (RuntimeException _) {
            damaged = true;
            return null;
        }
    }

    private synchronized SectionReader reader(FileKind kind) {
        if (closed) {
            throw new IllegalStateException(path + " is closed");
        }
        if (reader == null) {
            reader = SectionReader.open(disk, path, kind);
        }
        return reader;
    }

    private synchronized void keep(Object decoded, long weight) {
        forget();
        if (!closed) {
            contents = disk.caches().metadata().add(decoded, weight, _ -> {});
        }
    }

    private void forget() {
        var entry = contents;
        if (entry != null) {
            entry.drop();
        }
    }

    /// Takes the file out of use, until it is built again.
    public void noteDamage() {
        damaged = true;
    }

    public boolean isDamaged() {
        return damaged;
    }

    /// Keeps the file readable until [#unpin], though it may be dropped meanwhile. It tells whether
    /// that was still possible.
    public synchronized boolean pin() {
        boolean present = !closed && removal == null;
        pins += present ? 1 : 0;
        return present;
    }

    public void unpin() {
        Runnable due;
        synchronized (this) {
            due = --pins == 0 ? removal : null;
        }
        if (due != null) {
            close();
            due.run();
        }
    }

    /// Closes the file and runs `remove`, as soon as nobody has it pinned.
    void retire(Runnable remove) {
        synchronized (this) {
            removal = remove;
            pins++;
        }
        unpin();
    }

    synchronized void close() {
        closed = true;
        forget();
        if (reader != null) {
            reader.close();
        }
    }
}
