package io.coppice.storage.cold;

import io.coppice.io.s3.S3Address;
import io.coppice.io.s3.S3Login;

/// A folder of a bucket to which parts can move.
///
/// @param cacheBytes how much of what is fetched stays in memory
/// @param owned whether this data directory may write there. A copy of it may not, or each of the
///   two would delete objects that the other needs.
public record DiskDefinition(
        String name, S3Address address, S3Login login, long cacheBytes, boolean owned) {
    /// The name of the data directory's own disk.
    public static final String LOCAL = "default";
}
