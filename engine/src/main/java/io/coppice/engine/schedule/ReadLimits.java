package io.coppice.engine.schedule;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.time.Duration;
import java.util.List;

/// What a statement may read from tables. Zero is no limit.
///
/// @param breaks whether scans just end at the limit of rows or bytes, rather than fail
/// @param time after which scans end, and the query answers from what it has
/// @param forcesSortKey whether a scan needs a condition on a column of its table's sort key
/// @param forcedIndexes the indexes on whose columns it needs one
public record ReadLimits(
        long rows,
        long bytes,
        boolean breaks,
        Duration time,
        boolean forcesSortKey,
        boolean forcesPartitionKey,
        List<String> forcedIndexes) {
    public static final ReadLimits NONE =
            new ReadLimits(0, 0, false, Duration.ZERO, false, false, List.of());

    boolean limitsAmount() {
        return rows != 0 || bytes != 0 || !time.isZero();
    }

    /// Whether scans may go on. It throws if they must not, and may not just end either.
    boolean admit(Progress read, boolean mayBreak) {
        boolean ends = breaks && mayBreak;
        if (rows != 0 && read.rowsRead() >= rows + (ends ? 0 : 1)) {
            return refuse(
                    ends,
                    ErrorCode.TOO_MANY_ROWS,
                    "read more than " + rows + " rows, which is max_rows_to_read");
        }
        if (bytes != 0 && read.bytesRead() > bytes) {
            return refuse(
                    ends,
                    ErrorCode.TOO_MANY_BYTES,
                    "read more than " + bytes + " bytes, which is max_bytes_to_read");
        }
        return time.isZero()
                || read.elapsed().compareTo(time) <= 0
                || refuse(
                        mayBreak, ErrorCode.TIMEOUT_EXCEEDED, "ran longer than max_execution_time");
    }

    private static boolean refuse(boolean ends, ErrorCode code, String cause) {
        if (!ends) {
            throw new CoppiceException(
                    code,
                    "The statement " + cause + ". Narrow its conditions, or raise the setting");
        }
        return false;
    }
}
