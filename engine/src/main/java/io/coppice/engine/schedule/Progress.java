package io.coppice.engine.schedule;

import java.time.Duration;

/// What a statement has read so far, over all its tables.
///
/// @param rowsRead the rows of each granule from which any column data was read, and all rows of
///   other sources
/// @param rowsPassed those, and the rows that were skipped or answered from statistics
/// @param rowsTotal of the sources whose size is known and that have been opened
public record Progress(
        long rowsRead,
        long bytesRead,
        long rowsPassed,
        long rowsTotal,
        long granulesRead,
        long granulesTotal,
        long partsRead,
        long partsTotal,
        Duration elapsed) {}
