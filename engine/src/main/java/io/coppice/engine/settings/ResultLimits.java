package io.coppice.engine.settings;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;

/// The most that a client may get. Zero is no limit.
///
/// @param breaks whether a result ends with the batch that reaches a limit, rather than fail
public record ResultLimits(long rows, long bytes, boolean breaks) {
    /// Checks a result that grows to this size, and tells whether more may follow.
    public boolean admit(long resultRows, long resultBytes) {
        if (breaks) {
            return (rows == 0 || resultRows < rows) && (bytes == 0 || resultBytes < bytes);
        }
        if (rows != 0 && resultRows > rows) {
            throw exceeded(rows + " rows", "max_result_rows");
        }
        if (bytes != 0 && resultBytes > bytes) {
            throw exceeded(bytes + " bytes", "max_result_bytes");
        }
        return true;
    }

    private static CoppiceException exceeded(String limit, String setting) {
        return new CoppiceException(
                ErrorCode.TOO_MANY_ROWS_OR_BYTES,
                "The result has more than "
                        + limit
                        + ", which is "
                        + setting
                        + ". Add a LIMIT, or raise the setting");
    }
}
