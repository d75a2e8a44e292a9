package io.coppice.formats.block;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;

/// What is wrong with a column's bytes. Whoever knows the place catches it, and names that.
final class BadBlock extends RuntimeException {
    BadBlock(String problem) {
        super(problem, null, false, false);
    }

    CoppiceException at(String place) {
        return new CoppiceException(ErrorCode.INCORRECT_DATA, place + ": " + getMessage());
    }
}
