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
import software.amazon.awssdk.services.s3.model.MultipartUpload;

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

    /// Some bytes in one request, for a caller who knows that the object has them and never
    /// changes.
    public byte[] range(long position, int length) throws IOException {
        return range(position, length, null);
    }

    private byte[] range(long position, int length, @Nullable String tag) throws IOException {
        String range = "bytes=" + position + "-" + (position + length - 1);
        byte[] bytes =
                bucket.call(
                        key,
                        s3 ->
                                s3.getObjectAsBytes(request ->
                                                request.bucket(bucket.name())
                                                        .key(key)
                                                        .range(range)
                                                        .ifMatch(tag))
                                        .asByteArrayUnsafe());
        if (bytes.length != length) {
            throw new IOException(
                    "the server sent " + bytes.length + " bytes for the range " + range);
        }
        return bytes;
    }

    /// Deletes the object if it is there, and the pieces of any upload to it that was cut short.
    public void delete() throws IOException {
        bucket.call(
                key,
                s3 -> {
                    for (MultipartUpload upload :
                            s3.listMultipartUploadsPaginator(
                                            list -> list.bucket(bucket.name()).prefix(key))
                                    .uploads()) {
                        if (upload.key().equals(key)) {
                            s3.abortMultipartUpload(request ->
                                    request.bucket(bucket.name())
                                            .key(key)
                                            .uploadId(upload.uploadId()));
                        }
                    }
                    return s3.deleteObject(request -> request.bucket(bucket.name()).key(key));
                });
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
            try {
                target.put(object.range(position, length, tag));
            } catch (FileAlreadyExistsException replaced) {
                throw new IOException("the object was replaced while it was read", replaced);
            }

            return length;
        }

        @Override
        public void close() {}
    }
}
