package io.coppice.io.s3;

import io.coppice.io.AtomicOutput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/// An object that is being written: in one request if it is small, and otherwise piece by piece. It
/// holds one piece in memory.
final class Upload implements AtomicOutput {
    private static final int FIRST_PIECE_BYTES = 8 << 20;

    /// An object may have 10,000 pieces, so they double in size after each so many.
    private static final int PIECES_OF_A_SIZE = 1500;

    /// The metadata by which an upload knows its own object.
    private static final String MARK = "upload";

    private final Bucket bucket;
    private final String key;
    private final @Nullable String ifNoneMatch;
    private final String mark = UUID.randomUUID().toString();
    private final List<CompletedPart> pieces = new ArrayList<>();
    private byte[] buffer = new byte[0];
    private int filled;
    private @Nullable String uploadId;

    Upload(Bucket bucket, String key, boolean mustBeNew) {
        this.bucket = bucket;
        this.key = key;
        ifNoneMatch = mustBeNew ? "*" : null;
    }

    @Override
    public OutputStream stream() {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                append(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                append(bytes, offset, length);
            }
        };
    }

    private int pieceBytes() {
        return FIRST_PIECE_BYTES << (pieces.size() / PIECES_OF_A_SIZE);
    }

    private void append(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            if (filled == pieceBytes()) {
                sendPiece();
            }
            int count = Math.min(length - done, pieceBytes() - filled);
            if (filled + count > buffer.length) {
                buffer =
                        Arrays.copyOf(
                                buffer,
                                Math.min(
                                        pieceBytes(), Math.max(filled + count, 2 * buffer.length)));
            }
            System.arraycopy(bytes, offset + done, buffer, filled, count);
            filled += count;
            done += count;
        }
    }

    private void sendPiece() throws IOException {
        if (uploadId == null) {
            uploadId =
                    bucket.call(
                            key,
                            s3 ->
                                    s3.createMultipartUpload(request ->
                                                    request.bucket(bucket.name())
                                                            .key(key)
                                                            .metadata(Map.of(MARK, mark)))
                                            .uploadId());
        }
        int number = pieces.size() + 1;
        String tag =
                bucket.call(
                        key,
                        s3 ->
                                s3.uploadPart(
                                                request ->
                                                        request.bucket(bucket.name())
                                                                .key(key)
                                                                .uploadId(uploadId)
                                                                .partNumber(number)
                                                                .contentMD5(md5()),
                                                body())
                                        .eTag());
        pieces.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
        filled = 0;
    }

    private RequestBody body() {
        return RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(buffer, 0, filled),
                filled,
                "application/octet-stream");
    }

    private String md5() {
        try {
            MessageDigest digest = MessageDigest.getInstance("MD5");
            digest.update(buffer, 0, filled);
            return Base64.getEncoder().encodeToString(digest.digest());
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    @Override
    public void commit() throws IOException {
        if (uploadId != null) {
            sendPiece();
        }
        try {
            bucket.call(
                    key,
                    s3 ->
                            uploadId == null
                                    ? s3.putObject(
                                            request ->
                                                    request.bucket(bucket.name())
                                                            .key(key)
                                                            .metadata(Map.of(MARK, mark))
                                                            .ifNoneMatch(ifNoneMatch)
                                                            .contentMD5(md5()),
                                            body())
                                    : s3.completeMultipartUpload(request ->
                                            request.bucket(bucket.name())
                                                    .key(key)
                                                    .uploadId(uploadId)
                                                    .ifNoneMatch(ifNoneMatch)
                                                    .multipartUpload(all -> all.parts(pieces))));
        } catch (IOException failure) {
            settle(failure);
        }
        uploadId = null;
    }

    /// Looks at what a failed commit has left. An attempt whose answer was lost may have done the
    /// work, and a store may refuse an object that exists by just closing the connection.
    private void settle(IOException failure) throws IOException {
        Map<String, String> found;
        try {
            found =
                    bucket.call(
                            key,
                            s3 ->
                                    s3.headObject(request -> request.bucket(bucket.name()).key(key))
                                            .metadata());
        } catch (IOException _) {
            throw failure;
        }
        if (found.values().stream().noneMatch(mark::equals)) {
            throw ifNoneMatch == null
                    ? failure
                    : new FileAlreadyExistsException(bucket.describe(key));
        }
    }

    /// Has the store forget the pieces of an upload that was not committed.
    @Override
    public void close() throws IOException {
        String unfinished = uploadId;
        uploadId = null;
        if (unfinished != null) {
            bucket.call(
                    key,
                    s3 ->
                            s3.abortMultipartUpload(request ->
                                    request.bucket(bucket.name()).key(key).uploadId(unfinished)));
        }
    }
}
