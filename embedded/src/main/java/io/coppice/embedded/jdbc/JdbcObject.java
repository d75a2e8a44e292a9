package io.coppice.embedded.jdbc;

import io.coppice.embedded.DatabaseException;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Wrapper;
import java.time.DateTimeException;
import org.jspecify.annotations.Nullable;

/// What all of the driver's objects share.
abstract class JdbcObject implements Wrapper {
    /// Work that fails in the Java API's way.
    interface Work<T extends @Nullable Object> {
        T run() throws SQLException;
    }

    static <T extends @Nullable Object> T translating(Work<T> work) throws SQLException {
        try {
            return work.run();
        } catch (DatabaseException failure) {
            throw new SQLException(
                    failure.getMessage(), failure.sqlState(), failure.code(), failure);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException badValue) {
            throw new SQLDataException(badValue.getMessage(), "22000", badValue);
        } catch (IllegalStateException misuse) {
            throw new SQLException(misuse.getMessage(), "55000", misuse);
        }
    }

    static void requireSupported(boolean supported, String otherwise) throws SQLException {
        if (!supported) {
            throw new SQLFeatureNotSupportedException(otherwise);
        }
    }

    @Override
    public <T> T unwrap(Class<T> wanted) throws SQLException {
        if (!isWrapperFor(wanted)) {
            throw new SQLException("This is no " + wanted.getName());
        }
        return wanted.cast(this);
    }

    @Override
    public boolean isWrapperFor(Class<?> wanted) {
        return wanted.isInstance(this);
    }
}
