package io.coppice.cluster.replica.copy;

import io.coppice.cluster.replica.log.LogEntry;
import io.coppice.cluster.replica.log.SharedFile;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.hash.Digests;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.part.PartEntry;
import io.coppice.storage.table.Store;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

/// The files that a replica has but does not show: those of entries that are not committed yet, or
/// that wait for other files. They are `replicas/TABLE_ID/KEY.part`, and are durable, so they count
/// towards a quorum.
public final class PendingFiles {
    private static final int PIECE_BYTES = 256 << 10;

    private final Disk disk;
    private final Path folder;
    private final Set<String> keys = ConcurrentHashMap.newKeySet();

    /// Takes a file's bytes in pieces.
    public interface Pieces {
        void accept(byte[] bytes, int length) throws IOException;
    }

    private interface Action {
        void run() throws IOException;
    }

    /// Deletes what a crash has left unfinished.
    PendingFiles(Store store, long tableId) {
        disk = store.disk();
        folder = root(store).resolve(Long.toString(tableId));
        writing(() -> {
            for (String name : disk.list(folder)) {
                if (name.endsWith(PartEntry.SUFFIX)) {
                    keys.add(name.substring(0, name.length() - PartEntry.SUFFIX.length()));
                } else {
                    disk.delete(folder.resolve(name));
                }
            }
        });
    }

    private static Path root(Store store) {
        return store.directory().resolve("replicas");
    }

    /// Deletes those of the tables that are gone. No table may be being created.
    public static void deleteAbandoned(Store store) {
        Disk disk = store.disk();
        try {
            for (String table :
                    disk.exists(root(store)) ? disk.list(root(store)) : List.<String>of()) {
                if (table.matches("[0-9]{1,18}")
                        && store.peek().table(Long.parseLong(table)) == null) {
                    Path folder = root(store).resolve(table);
                    for (String name : disk.list(folder)) {
                        disk.delete(folder.resolve(name));
                    }
                    disk.delete(folder);
                }
            }
        } catch (IOException failure) {
            System.getLogger(PendingFiles.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Cannot tidy " + root(store) + " yet: " + failure);
        }
    }

    private void writing(Action action) {
        try {
            action.run();
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(folder, failure);
        }
    }

    Path path(String key) {
        return folder.resolve(key + PartEntry.SUFFIX);
    }

    public boolean has(String key) {
        return keys.contains(key);
    }

    public Set<String> keys() {
        return Set.copyOf(keys);
    }

    /// Takes files that this replica has written, by their keys.
    public void link(Map<String, Path> files) {
        if (!files.isEmpty()) {
            writing(() -> {
                for (Map.Entry<String, Path> file : files.entrySet()) {
                    disk.link(file.getValue(), path(file.getKey()));
                }
                disk.syncDirectory(folder);
            });
            keys.addAll(files.keySet());
        }
    }

    /// Takes a file from another replica, if it has the checksum that it should.
    ///
    /// @param onProgress is told how many bytes have come, and throws to give up
    public void receive(SharedFile file, InputStream from, LongConsumer onProgress)
            throws IOException {
        Path unfinished = folder.resolve(LogEntry.newId() + ".new");
        try {
            MessageDigest digest = Digests.sha256();
            byte[] piece = new byte[Math.clamp(file.bytes(), 1, PIECE_BYTES)];
            try (Disk.Output output = disk.openOutput(unfinished)) {
                for (long at = 0; at < file.bytes(); ) {
                    int length =
                            from.read(piece, 0, (int) Math.min(piece.length, file.bytes() - at));
                    if (length < 0) {
                        throw new EOFException(
                                "the transfer ended after "
                                        + at
                                        + " of "
                                        + file.bytes()
                                        + " bytes");
                    }
                    digest.update(piece, 0, length);
                    output.write(at, piece, length);
                    at += length;
                    onProgress.accept(at);
                }
                if (!HexFormat.of().formatHex(digest.digest()).equals(file.checksum())) {
                    throw new CoppiceException(
                            ErrorCode.CHECKSUM_DOESNT_MATCH,
                            "its copy does not have the checksum that is in the log");
                }
                output.sync();
            }
            disk.rename(unfinished, path(file.key()));
            disk.syncDirectory(folder);
            keys.add(file.key());
        } finally {
            disk.delete(unfinished);
        }
    }

    /// Reads a whole file, and gives its checksum.
    public static String checksum(Disk.Input file, Pieces reader) throws IOException {
        MessageDigest digest = Digests.sha256();
        long size = file.bytes().byteSize();
        byte[] piece = new byte[Math.clamp(size, 1, PIECE_BYTES)];
        for (long at = 0; at < size; at += piece.length) {
            int length = (int) Math.min(piece.length, size - at);
            MemorySegment.copy(file.bytes(), ValueLayout.JAVA_BYTE, at, piece, 0, length);
            digest.update(piece, 0, length);
            reader.accept(piece, length);
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    void discard(String key) {
        keys.remove(key);
        writing(() -> disk.delete(path(key)));
    }
}
