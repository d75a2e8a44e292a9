package io.coppice.storage.file;

import java.util.List;

/// A part's file whose bytes lie on another server, where each request takes long. All but the
/// blocks of its columns is at hand, so only those cost a request.
public interface FarFile {
    /// Some bytes of the file, up to but without `end`.
    record Stretch(long start, long end) {
        public long length() {
            return end - start;
        }
    }

    String diskName();

    long size();

    /// The SHA-256 of all its bytes, in hexadecimal.
    String digest();

    /// Copies a stretch that lies inside the file to the start of `buffer`.
    void copy(long offset, int length, byte[] buffer);

    /// Starts to fetch stretches that will soon be copied, and does not wait for them.
    void prefetch(List<Stretch> stretches);

    /// How many bytes one reader may have prefetched, and not yet copied.
    long prefetchLimit();

    /// Where the neighbouring blocks of one stream end, among which a block starts at `offset`.
    long runEnd(long offset);

    /// Forgets the local copy of a stretch that has failed its check.
    void distrust(long offset, int length);

    /// Whether the local copy of its statistics is lost, so that even they cost requests.
    boolean lacksStatistics();

    /// Whether the other server still has it.
    boolean exists();

    /// Fetches all of it, and fails unless it has the bytes that were sent.
    void verify(Runnable checkCancelled);
}
