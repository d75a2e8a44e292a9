package io.coppice.lake.metadata;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.Objects;

/// Tells why a table cannot be read.
public final class IcebergErrors {
    private IcebergErrors() {}

    public static CoppiceException invalid(String file, String problem) {
        return new CoppiceException(
                ErrorCode.INCORRECT_DATA,
                file + " is no valid file of an Iceberg table: " + problem);
    }

    /// Both what is stored wrongly and what a library makes of it.
    static CoppiceException reading(String file, Exception failure) {
        if (failure instanceof CoppiceException known) {
            return known;
        }
        CoppiceException error =
                invalid(
                        file,
                        Objects.requireNonNullElse(
                                        failure.getMessage(), "it is cut short or damaged")
                                .lines()
                                .findFirst()
                                .orElse(""));
        error.addSuppressed(failure);
        return error;
    }

    public static CoppiceException unsupported(String place, String feature) {
        return new CoppiceException(
                ErrorCode.NOT_IMPLEMENTED, place + ": iceberg() does not read " + feature);
    }
}
