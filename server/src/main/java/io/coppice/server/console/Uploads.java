package io.coppice.server.console;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.User;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/// The files that users have sent, and not imported yet. A file is stored because Parquet and
/// workbooks are read from their end, and because text is read more than once.
final class Uploads implements AutoCloseable {
    private static final int MOST_OF_USER = 8;
    private static final long SPARED_BYTES = 1L << 30;
    private static final int PIECE_BYTES = 1 << 20;

    private final Path root;
    private final Map<String, Upload> byId = new ConcurrentHashMap<>();

    /// Deletes what an earlier process left in the folder.
    Uploads(Path root) {
        this.root = root;
        delete(root);
    }

    /// Stores a file, and returns the upload's id.
    String receive(User user, String name, InputStream body) throws IOException {
        List<Map.Entry<String, Upload>> own =
                byId.entrySet().stream().filter(entry -> entry.getValue().isOf(user)).toList();
        if (own.size() >= MOST_OF_USER) {
            discard(
                    own.stream()
                            .filter(entry -> !entry.getValue().isInUse())
                            .max(Comparator.comparing(entry -> entry.getValue().idleFor()))
                            .orElseThrow(() ->
                                    new CoppiceException(
                                            ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
                                            "A user may import "
                                                    + MOST_OF_USER
                                                    + " files at once. Wait for one to end"))
                            .getKey());
        }
        String id = UUID.randomUUID().toString();
        Upload upload = new Upload(user, root.resolve(id), name);
        try (Upload.Use _ = upload.use()) {
            byId.put(id, upload);
            Files.createDirectories(upload.folder().resolve(Upload.FILES));
            store(body, upload.file());
            return id;
        } catch (IOException | RuntimeException failure) {
            discard(id);
            throw failure;
        }
    }

    private void store(InputStream body, Path file) throws IOException {
        byte[] piece = new byte[PIECE_BYTES];
        try (OutputStream output = Files.newOutputStream(file)) {
            for (int size; (size = body.readNBytes(piece, 0, piece.length)) > 0; ) {
                if (size == piece.length && root.toFile().getUsableSpace() < SPARED_BYTES) {
                    throw new CoppiceException(
                            ErrorCode.NOT_ENOUGH_SPACE,
                            "The file would leave less than 1 GiB free on the server's disk. Compress it, or make room");
                }
                output.write(piece, 0, size);
            }
        }
    }

    Upload find(User user, String id) {
        Upload upload = byId.get(id);
        if (upload == null || !upload.isOf(user)) {
            throw new CoppiceException(
                    ErrorCode.FILE_DOESNT_EXIST,
                    "The server no longer has the file: it was imported or left for an hour, or the server restarted. Choose it again");
        }
        return upload;
    }

    void discard(String id) {
        Upload upload = byId.remove(id);
        if (upload != null) {
            delete(upload.folder());
        }
    }

    void sweep() {
        byId.forEach((id, upload) -> {
            if (!upload.isInUse() && upload.idleFor().toHours() >= 1) {
                discard(id);
            }
        });
    }

    @Override
    public void close() {
        byId.keySet().forEach(this::discard);
    }

    private static void delete(Path folder) {
        if (!Files.exists(folder)) {
            return;
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.toList().reversed()) {
                Files.deleteIfExists(path);
            }
        } catch (IOException failure) {
            System.getLogger(Uploads.class.getName())
                    .log(System.Logger.Level.WARNING, "Cannot delete " + folder, failure);
        }
    }
}
