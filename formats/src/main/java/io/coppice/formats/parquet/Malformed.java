package io.coppice.formats.parquet;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;

/// A file breaks the format or one of the reader's limits. Whoever knows the place turns this into
/// the user's error.
final class Malformed extends RuntimeException {
    Malformed(String problem) {
        super(problem);
    }

    static void unless(boolean holds, String problem) {
        if (!holds) {
            throw new Malformed(problem);
        }
    }

    /// The user's error for any failure to decode. Damaged bytes show as all kinds of exceptions,
    /// such as an index out of bounds.
    static CoppiceException at(String place, Throwable failure) {
        if (failure instanceof CoppiceException coded) {
            return coded;
        }
        return new CoppiceException(
                ErrorCode.INCORRECT_DATA,
                place
                        + ": "
                        + (failure instanceof Malformed
                                ? failure.getMessage()
                                : "the Parquet data is damaged or cut short"),
                failure);
    }
}
