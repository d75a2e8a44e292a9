package io.coppice.storage.backup;

import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/// A part's file in a backup.
///
/// @param digest the SHA-256 of its bytes, in hexadecimal. Backups share parts by this alone, since
///   two data directories give the same names to different parts.
public record SavedPart(String fileName, long bytes, String digest) {
    private static final int CHUNK_BYTES = 1 << 20;

    static String digestOf(Disk disk, Path file, Runnable checkCancelled) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            byte[] chunk = new byte[CHUNK_BYTES];
            for (long at = 0, size = 1; at < size; at += chunk.length) {
                checkCancelled.run();
                size = disk.read(file, at, chunk.length, chunk);
                digest.update(chunk, 0, Math.clamp(size - at, 0, chunk.length));
            }
            return HexFormat.of().formatHex(digest.digest());
        } catch (IOException failure) {
            throw FileErrors.cannotRead(file, failure);
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
