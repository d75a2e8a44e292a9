package io.coppice.storage.backup;

import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/// A part's file in a backup.
///
/// @param digest the SHA-256 of its bytes, in hexadecimal. Backups share parts by this alone, since
///   two data directories give the same names to different parts.
public record SavedPart(String fileName, long bytes, String digest) {

}
