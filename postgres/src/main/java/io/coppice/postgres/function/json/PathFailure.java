package io.coppice.postgres.function.json;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.function.Supplier;

/// A path does not fit a document. A condition takes that as unknown, and a silent call ignores it.
final class PathFailure extends CoppiceException {
    PathFailure(String cause) {
        super(ErrorCode.BAD_ARGUMENTS, "The jsonpath " + cause);
    }

    /// A value whose own errors, such as an overflow, are failures of the path.
    static <T> T guarding(Supplier<T> computation) {
        try {
            return computation.get();
        } catch (CoppiceException | ArithmeticException cause) {
            PathFailure failure = new PathFailure("cannot compute a value: " + cause.getMessage());
            failure.addSuppressed(cause);
            throw failure;
        }
    }
}
