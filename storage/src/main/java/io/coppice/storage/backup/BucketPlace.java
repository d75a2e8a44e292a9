package io.coppice.storage.backup;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.io.AtomicOutput;
import io.coppice.io.RangedInput;
import io.coppice.io.WritableLocation;
import io.coppice.io.s3.Bucket;
import io.coppice.io.s3.S3Address;
import io.coppice.io.s3.S3Login;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.file.Folders;
import io.coppice.storage.file.WholeFiles;
import io.coppice.storage.log.CommitLog;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// A backup in a bucket: `parts/DIGEST` for each part, and `commits.log`.
///
/// It needs no lock. A part's name follows from its bytes, so two writers cannot spoil each other's
/// objects, and the log is stored only if there is none. For the same reason a second try sends
/// only what an interrupted one did not.
public final class BucketPlace implements BackupPlace {
    /// The folder of a data directory through which logs pass on their way to and from buckets.
    private static final String STAGING = "backup-staging";

    private static final String PARTS = "parts/";
    private static final int CHUNK_BYTES = 8 << 20;

    private final Disk disk;
    private final S3Address address;
    private final Bucket bucket;
    private final Runnable checkCancelled;
    private final FolderPlace staging;
    private @Nullable Map<String, Long> listing;

    public BucketPlace(Store store, S3Address address, S3Login login, Runnable checkCancelled) {
        this.address = address;
        this.checkCancelled = checkCancelled;
        disk = store.disk();
        bucket = new Bucket(address, login, checkCancelled);
        staging =
                new FolderPlace(
                        disk,
                        store.directory().resolve(STAGING).resolve(Long.toString(store.newId())),
                        checkCancelled);
    }

    /// Deletes what a crash has left in a data directory. No statement may be running.
    public static void recover(Store store) {
        Path root = store.directory().resolve(STAGING);
        new Folders(store.disk())
                .list(root)
                .forEach(name -> new Folders(store.disk()).delete(root.resolve(name)));
    }

    private Map<String, Long> objects() {
        if (listing == null) {
            try {
                listing = bucket.list(address.keyOf(""));
            } catch (IOException failure) {
                throw failed("list", "", failure);
            }
        }
        return listing;
    }

    private boolean isFinished() {
        return objects().containsKey(address.keyOf(CommitLog.FILE_NAME));
    }

    @Override
    public void begin(boolean holdsSecrets) {
        if (!objects().keySet().stream()
                .allMatch(key -> key.startsWith(address.keyOf(PARTS)) || key.endsWith("/"))) {
            throw BackupFiles.alreadyExists(this);
        }
    }

    @Override
    public void store(SavedPart part, Path file) {
        if (!holds(part)) {
            upload(file, PARTS + part.digest(), WritableLocation.IfExists.REPLACE);
            objects().put(address.keyOf(PARTS + part.digest()), part.bytes());
        }
    }

    @Override
    public void finish(List<Change> changes, long nextId) {
        staging.begin(true);
        staging.finish(changes, nextId);
        upload(
                staging.folder().resolve(CommitLog.FILE_NAME),
                CommitLog.FILE_NAME,
                WritableLocation.IfExists.FAIL);
    }

    @Override
    public Path logFolder() {
        if (!isFinished()) {
            throw BackupFiles.notFound(this);
        }
        staging.begin(true);
        download(CommitLog.FILE_NAME, staging.folder().resolve(CommitLog.FILE_NAME));
        return staging.folder();
    }

    @Override
    public boolean holds(SavedPart part) {
        return objects().getOrDefault(address.keyOf(PARTS + part.digest()), -1L) == part.bytes();
    }

    @Override
    public void fetch(SavedPart part, Path target) {
        download(PARTS + part.digest(), target);
    }

    private void upload(Path file, String name, WritableLocation.IfExists ifExists) {
        try (AtomicOutput output = bucket.object(address.keyOf(name)).create(ifExists)) {
            long _ = WholeFiles.read(disk, file, checkCancelled, output.stream());
            output.commit();
        } catch (FileAlreadyExistsException _) {
            throw BackupFiles.alreadyExists(this);
        } catch (IOException failure) {
            throw failed("write", name, failure);
        }
    }

    private void download(String name, Path target) {
        try (RangedInput input = bucket.object(address.keyOf(name)).open()) {
            copy(input, input.size(), name, target);
        } catch (IOException failure) {
            throw failed("read", name, failure);
        }
    }

    private void copy(RangedInput input, long size, String name, Path target) {
        byte[] chunk = new byte[(int) Math.min(size, CHUNK_BYTES)];
        try (Disk.Output output = disk.openOutput(target)) {
            for (long at = 0; at < size; ) {
                int length;
                try {
                    length = input.read(at, ByteBuffer.wrap(chunk));
                } catch (IOException failure) {
                    throw failed("read", name, failure);
                }
                output.write(at, chunk, length);
                at += length;
            }
            output.sync();
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(target, failure);
        }
    }

    private CoppiceException failed(String action, String name, IOException failure) {
        checkCancelled.run();
        return new CoppiceException(
                ErrorCode.S3_ERROR,
                "Cannot "
                        + action
                        + " "
                        + address.at(address.keyOf(name))
                        + ": "
                        + failure.getMessage(),
                failure);
    }

    @Override
    public String referenceFrom(BackupPlace other) {
        return toString();
    }

    @Override
    public void close() {
        try (bucket) {
            staging.close();
            new Folders(disk).delete(staging.folder());
        }
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
