package io.coppice.storage.backup;

/// A part's file in a backup.
///
/// @param digest the SHA-256 of its bytes, in hexadecimal. Backups share parts by this alone, since
///   two data directories give the same names to different parts.
public record SavedPart(String fileName, long bytes, String digest) {}
