package io.coppice.storage.file;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;

/// Folder operations whose failures name their path.
public record Folders(Disk disk) {
    private static final int COPY_BYTES = 1 << 20;

    /// Something that writes.
    public interface Action {
        void run() throws IOException;
    }

    public static void writing(Path path, Action action) {
        try {
            action.run();
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(path, failure);
        }
    }

    /// The names in a folder; none if it is missing.
    public List<String> list(Path folder) {
        try {
            return disk.exists(folder) ? disk.list(folder) : List.of();
        } catch (IOException failure) {
            throw FileErrors.cannotRead(folder, failure);
        }
    }

    public void create(Path folder) {
        writing(folder, () -> disk.list(folder));
    }

    public void sync(Path folder) {
        writing(folder, () -> disk.syncDirectory(folder));
    }

    /// Deletes a folder of files.
    public void delete(Path folder) {
        writing(
                folder,
                () -> {
                    for (String name : list(folder)) {
                        disk.delete(folder.resolve(name));
                    }
                    disk.delete(folder);
                });
    }

    public void link(Path existing, Path name) {
        writing(name, () -> disk.link(existing, name));
    }

    /// Makes a synced copy, which shares no block with the original.
    public void copy(Path from, Path to, Runnable checkCancelled) {
        writing(
                to,
                () -> {
                    disk.delete(to);
                    boolean whole = false;
                    try (Disk.Input input = disk.openInput(from);
                            Disk.Output output = disk.openOutput(to)) {
                        byte[] buffer =
                                new byte[(int) Math.min(COPY_BYTES, input.bytes().byteSize())];
                        for (long at = 0; at < input.bytes().byteSize(); at += buffer.length) {
                            checkCancelled.run();
                            int length =
                                    (int) Math.min(buffer.length, input.bytes().byteSize() - at);
                            MemorySegment.copy(
                                    input.bytes(), ValueLayout.JAVA_BYTE, at, buffer, 0, length);
                            output.write(at, buffer, length);
                        }
                        output.sync();
                        whole = true;
                    } finally {
                        if (!whole) {
                            disk.delete(to);
                        }
                    }
                });
    }
}
