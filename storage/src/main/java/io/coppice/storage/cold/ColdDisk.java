package io.coppice.storage.cold;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.io.AtomicOutput;
import io.coppice.io.BoundedCache;
import io.coppice.io.WritableLocation;
import io.coppice.io.s3.Bucket;
import io.coppice.io.s3.BucketObject;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FarFile.Stretch;
import io.coppice.storage.file.WholeFiles;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/// The connection to one disk's bucket, and the cache of what was fetched from it.
public final class ColdDisk {
    private static final int PARALLEL_REQUESTS = 64;

    /// A request counts once more for each so many bytes, which bounds what is in flight.
    private static final int BYTES_OF_A_REQUEST = 512 << 10;

    private final DiskDefinition definition;
    private final Traffic traffic;
    private final BoundedCache cache;
    private final Semaphore inFlight = new Semaphore(PARALLEL_REQUESTS, true);
    private @Nullable Bucket bucket;
    private volatile boolean closed;

    /// What all disks have sent and received.
    public static final class Traffic {
        public final LongAdder reads = new LongAdder();
        public final LongAdder readBytes = new LongAdder();
        public final LongAdder writtenBytes = new LongAdder();
    }

    ColdDisk(DiskDefinition definition, Traffic traffic) {
        this.definition = definition;
        this.traffic = traffic;
        cache = new BoundedCache(definition.cacheBytes());
    }

    public DiskDefinition definition() {
        return definition;
    }

    public BoundedCache cache() {
        return cache;
    }

    /// The client takes long to load, so a process that reads no cold block never does.
    private synchronized Bucket shared() {
        if (bucket == null) {
            bucket = connect(() -> {});
        }
        return bucket;
    }

    /// A client for the caller to close.
    Bucket connect(Runnable checkCancelled) {
        return new Bucket(
                definition.address(),
                definition.login(),
                () -> {
                    checkCancelled.run();
                    if (closed) {
                        throw new CoppiceException(
                                ErrorCode.S3_ERROR,
                                "The disk "
                                        + definition.name()
                                        + " was changed or closed meanwhile. Run the statement again");
                    }
                });
    }

    BucketObject object(Bucket client, String name) {
        return client.object(definition.address().keyOf(name));
    }

    /// Makes one request, on a thread of its own.
    CompletableFuture<byte[]> fetch(String name, Stretch stretch) {
        return CompletableFuture.supplyAsync(() -> read(name, stretch), Thread::startVirtualThread);
    }

    private byte[] read(String name, Stretch stretch) {
        int share = 1 + (int) (stretch.length() / BYTES_OF_A_REQUEST);
        inFlight.acquireUninterruptibly(share);
        try {
            traffic.reads.increment();
            traffic.readBytes.add(stretch.length());
            return object(shared(), name).range(stretch.start(), (int) stretch.length());
        } catch (NoSuchFileException missing) {
            throw new CoppiceException(
                    ErrorCode.FILE_DOESNT_EXIST,
                    "The object "
                            + describe(name)
                            + " of the disk "
                            + definition.name()
                            + " is missing. Put it back, or restore its table from a backup",
                    missing);
        } catch (IOException failure) {
            throw failed("read", name, failure);
        } finally {
            inFlight.release(share);
        }
    }

    /// Sends a part's file, wherever that lies now.
    void upload(String name, Disk source, Path file, Runnable checkCancelled) {
        try (Bucket client = connect(checkCancelled);
                AtomicOutput output =
                        object(client, name).create(WritableLocation.IfExists.REPLACE)) {
            traffic.writtenBytes.add(
                    WholeFiles.read(source, file, checkCancelled, output.stream()));
            output.commit();
        } catch (IOException failure) {
            checkCancelled.run();
            throw failed("write", name, failure);
        }
    }

    /// Fails unless an object can be written, read and deleted.
    void probe(Runnable checkCancelled) {
        String name = "probe";
        try (Bucket client = connect(checkCancelled)) {
            try (AtomicOutput output =
                    object(client, name).create(WritableLocation.IfExists.REPLACE)) {
                output.stream().write(0);
                output.commit();
            }
            byte[] _ = object(client, name).range(0, 1);
            object(client, name).delete();
        } catch (IOException failure) {
            checkCancelled.run();
            throw failed("write, read and delete", name, failure);
        }
    }

    String describe(String name) {
        return definition.address().at(definition.address().keyOf(name)).toString();
    }

    CoppiceException failed(String action, String name, IOException failure) {
        return new CoppiceException(
                ErrorCode.S3_ERROR,
                "Cannot "
                        + action
                        + " "
                        + describe(name)
                        + " of the disk "
                        + definition.name()
                        + ": "
                        + failure.getMessage(),
                failure);
    }

    synchronized void close() {
        closed = true;
        if (bucket != null) {
            bucket.close();
        }
    }
}
