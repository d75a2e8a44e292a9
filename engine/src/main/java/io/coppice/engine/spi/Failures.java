package io.coppice.engine.spi;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.file.FileErrors;
import java.io.UncheckedIOException;

/// Turns whatever a statement throws into a coded error, so that the process lives on.
public final class Failures {
    private Failures() {}

    public static CoppiceException coded(Throwable failure) {
        return switch (failure) {
            case CoppiceException coded -> coded;
            case OutOfMemoryError _ ->
                    new CoppiceException(
                            ErrorCode.MEMORY_LIMIT_EXCEEDED,
                            "The statement ran out of memory. Filter out more rows, or give the process more, as in --max-memory 16G",
                            failure);
            case StackOverflowError _ ->
                    new CoppiceException(
                            ErrorCode.TOO_DEEP_RECURSION,
                            "The statement or its data is nested too deeply",
                            failure);
            case UncheckedIOException unchecked ->
                    new CoppiceException(
                            FileErrors.isLackOfSpace(unchecked)
                                    ? ErrorCode.NOT_ENOUGH_SPACE
                                    : ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR,
                            "Input or output failed: " + unchecked.getMessage(),
                            failure);
            default -> {
                System.getLogger(Failures.class.getName())
                        .log(System.Logger.Level.ERROR, "A statement failed unexpectedly", failure);
                yield new CoppiceException(
                        ErrorCode.LOGICAL_ERROR,
                        "Coppice has a bug, and logged its place: " + failure,
                        failure);
            }
        };
    }
}
