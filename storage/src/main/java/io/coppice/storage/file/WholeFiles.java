package io.coppice.storage.file;

import io.coppice.core.hash.Digests;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;

/// Reads files from front to back, in pieces.
public final class WholeFiles {
    private static final int CHUNK_BYTES = 4 << 20;

    private WholeFiles() {}

    /// Hands all of a file's bytes to a stream, whose failures pass through. Returns their count.
    public static long read(Disk disk, Path file, Runnable checkCancelled, OutputStream to)
            throws IOException {
        long size = read(disk, file, 0, new byte[0]);
        byte[] chunk = new byte[(int) Math.min(CHUNK_BYTES, size)];
        for (long at = 0; at < size; at += chunk.length) {
            checkCancelled.run();
            size = read(disk, file, at, chunk);
            to.write(chunk, 0, Math.clamp(size - at, 0, chunk.length));
        }
        return size;
    }

    private static long read(Disk disk, Path file, long offset, byte[] chunk) {
        try {
            return disk.read(file, offset, chunk.length, chunk);
        } catch (IOException failure) {
            throw FileErrors.cannotRead(file, failure);
        }
    }

    /// The SHA-256 of a file's bytes, in hexadecimal. That of a far one is known without a request.
    public static String digest(Disk disk, Path file, Runnable checkCancelled) {
        FarFile far = disk.far(file);
        if (far != null) {
            return far.digest();
        }
        MessageDigest digest = Digests.sha256();
        try {
            long _ =
                    read(
                            disk,
                            file,
                            checkCancelled,
                            new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        } catch (IOException failure) {
            throw FileErrors.cannotRead(file, failure);
        }
        return HexFormat.of().formatHex(digest.digest());
    }
}
