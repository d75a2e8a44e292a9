package io.coppice.io.s3;

import io.coppice.io.AtomicOutput;
import io.coppice.io.Location;
import io.coppice.io.RangedInput;
import io.coppice.io.ReadAhead;
import io.coppice.io.WritableLocation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/// One object of a bucket. It is good while the bucket is open. All its reads see the version that
/// the first one found, or fail.
public final class BucketObject implements Location, WritableLocation {
    /// No request asks for more, so one that is cut repeats little.
    private static final int LARGEST_RANGE = 8 << 20;

    private final Bucket bucket;
    private final String key;
    private @Nullable Version version;

    BucketObject(Bucket bucket, String key) {
        this.bucket = bucket;
        this.key = key;
    }

    @Override
    public InputStream stream() throws IOException {
        return open().from(0);
    }

    @Override
    public boolean isPipe() {
        return false;
    }

    @Override
    public synchronized RangedInput open() throws IOException {
        if (version == null) {
            HeadObjectResponse head =
                    bucket.call(
                            key,
                            s3 -> s3.headObject(request -> request.bucket(bucket.name()).key(key)));
            version = new Version(this, head.contentLength(), head.eTag());
        }
        return new ReadAhead(version);
    }

    public boolean exists() throws IOException {
        try (RangedInput _ = open()) {
            return true;
        } catch (NoSuchFileException _) {
            return false;
        }
    }

    @Override
    public long estimatedSize() {
        try (RangedInput input = open()) {
            return input.size();
        } catch (IOException _) {
            return 0;
        }
    }

    @Override
    public AtomicOutput create(IfExists ifExists) throws IOException {
        if (ifExists == IfExists.APPEND) {
            throw new IOException("nothing can be appended to an object");
        }
        return new Upload(bucket, key, ifExists == IfExists.FAIL);
    }

    @Override
    public String toString() {
        return bucket.describe(key);
    }

    private record Version(BucketObject object, long size, String tag) implements RangedInput {
        @Override
        public int read(long position, ByteBuffer target) throws IOException {
            if (position >= size) {
                return -1;
            }
            int length =
                    (int) Math.min(size - position, Math.min(target.remaining(), LARGEST_RANGE));
            if (length == 0) {
                return 0;
            }
            String range = "bytes=" + position + "-" + (position + length - 1);
            byte[] bytes;
            try {
                bytes =
                        object.bucket.call(
                                object.key,
                                s3 ->
                                        s3.getObjectAsBytes(request ->
                                                        request.bucket(object.bucket.name())
                                                                .key(object.key)
                                                                .range(range)
                                                                .ifMatch(tag))
                                                .asByteArrayUnsafe());
            } catch (FileAlreadyExistsException replaced) {
                throw new IOException("the object was replaced while it was read", replaced);
            }
            if (bytes.length != length) {
                throw new IOException(
                        "the server sent " + bytes.length + " bytes for the range " + range);
            }
            target.put(bytes);
            return length;
        }

        @Override
        public void close() {}
    }
}
