package io.coppice.formats.block;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;

/// What is wrong with a column's bytes. Whoever knows the place catches it, and names that.
public final class BadBlock extends RuntimeException {
    public BadBlock(String problem) {
        super(problem, null, false, false);
    }

    public static void unless(boolean holds, String problem) {
        if (!holds) {
            throw new BadBlock(problem);
        }
    }

    public CoppiceException at(String place) {
        return new CoppiceException(ErrorCode.INCORRECT_DATA, place + ": " + getMessage());
    }
}
