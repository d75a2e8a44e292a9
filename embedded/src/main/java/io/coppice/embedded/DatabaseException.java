package io.coppice.embedded;

import io.coppice.core.error.CoppiceException;
import java.util.function.Supplier;

/// A statement failed. Its message names the place and the cause.
public final class DatabaseException extends RuntimeException {
    private final int code;
    private final String sqlState;

    DatabaseException(CoppiceException failure) {
        super(failure.display(), failure);
        code = failure.code().number();
        sqlState = failure.code().sqlState();
    }

    static <T> T translating(Supplier<T> work) {
        try {
            return work.get();
        } catch (CoppiceException failure) {
            throw new DatabaseException(failure);
        }
    }

    /// ClickHouse's number for the error.
    public int code() {
        return code;
    }

    /// The standard's five characters for the error.
    public String sqlState() {
        return sqlState;
    }
}
