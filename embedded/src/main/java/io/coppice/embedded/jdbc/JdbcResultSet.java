package io.coppice.embedded.jdbc;

import io.coppice.embedded.Result;
import io.coppice.embedded.Rows;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Date;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A result, read once and forwards. A number that does not fit the type asked for is an error.
abstract class JdbcResultSet extends JdbcObject implements ResultSet {
    private final @Nullable Statement statement;
    private final Result result;
    private final long mostRows;
    private @Nullable Rows rows;
    private int row = -1;
    private long number;
    private boolean onRow;
    private boolean wasNull;
    private boolean closed;

    /// @param mostRows 0 for all
    JdbcResultSet(@Nullable Statement statement, Result result, long mostRows) {
        this.statement = statement;
        this.result = result;
        this.mostRows = mostRows == 0 ? Long.MAX_VALUE : mostRows;
    }

    /// Waits for the first batch, so that an early error comes from the statement.
    void awaitFirstRows() throws SQLException {
        rows = JdbcObject.<@Nullable Rows>translating(result::next);
    }

    @Override
    public boolean next() throws SQLException {
        if (closed) {
            throw new SQLException("The result is closed", "24000");
        }
        onRow = false;
        if (number == mostRows) {
            return false;
        }
        row++;
        if (rows == null || row == rows.size()) {
            awaitFirstRows();
            row = 0;
        }
        onRow = rows != null;
        number += onRow ? 1 : 0;
        return onRow;
    }

    private Rows at(int column) throws SQLException {
        if (!onRow || rows == null) {
            throw new SQLException("The result is not on a row", "24000");
        }
        if (column < 1 || column > result.columns().size()) {
            throw new SQLException("The result has no column " + column, "07009");
        }
        wasNull = rows.isNull(column - 1, row);
        return rows;
    }

    private long within(int column, long least, long most) throws SQLException {
        long value = getLong(column);
        if (value < least || value > most) {
            throw new SQLDataException(
                    value + " is not between " + least + " and " + most, "22003");
        }
        return value;
    }

    @Override
    public int findColumn(String name) throws SQLException {
        List<Result.Column> columns = result.columns();
        IntPredicate exact = i -> columns.get(i).name().equals(name);
        return 1
                + IntStream.concat(
                                IntStream.range(0, columns.size()).filter(exact),
                                IntStream.range(0, columns.size())
                                        .filter(i -> columns.get(i).name().equalsIgnoreCase(name)))
                        .findFirst()
                        .orElseThrow(() ->
                                new SQLException("The result has no column " + name, "42703"));
    }

    @Override
    public <T> @Nullable T getObject(int column, Class<T> type) throws SQLException {
        Object value = at(column).getObject(column - 1, row);
        if (value == null || type.isInstance(value)) {
            return type.cast(value);
        }
        Object converted =
                switch (value) {
                    case Object _ when type == String.class -> getString(column);
                    case Number _ when type == Long.class -> getLong(column);
                    case Number _ when type == Integer.class -> getInt(column);
                    case Number _ when type == Double.class -> getDouble(column);
                    case Number _ when type == Boolean.class -> getBoolean(column);
                    case Number _ when type == BigDecimal.class ->
                            translating(() -> new BigDecimal(value.toString()));
                    case LocalDate day when type == Date.class -> Date.valueOf(day);
                    case LocalDate day when type == Timestamp.class ->
                            Timestamp.valueOf(day.atStartOfDay());
                    case OffsetDateTime time when type == Timestamp.class ->
                            Timestamp.from(time.toInstant());
                    case OffsetDateTime time when type == Instant.class -> time.toInstant();
                    case OffsetDateTime time when type == LocalDateTime.class ->
                            time.toLocalDateTime();
                    case OffsetDateTime time when type == Date.class ->
                            Date.valueOf(time.toLocalDate());
                    case List<?> elements when type == Array.class ->
                            Completion.of(JdbcArray.class, elements);
                    default ->
                            throw new SQLDataException(
                                    "Cannot read a value of "
                                            + result.columns().get(column - 1).type()
                                            + " as a "
                                            + type.getName(),
                                    "22000");
                };
        return type.cast(converted);
    }

    @Override
    public @Nullable Object getObject(int column) throws SQLException {
        at(column);
        return getObject(column, JdbcColumns.classOf(result.columns().get(column - 1)));
    }

    @Override
    public void close() {
        closed = true;
        onRow = false;
        result.close();
    }

    @Override
    public void setFetchSize(int hint) {}

    @Override
    public void clearWarnings() {}

    @Override
    public long getLong(int column) throws SQLException {
        return translating(() -> at(column).getLong(column - 1, row));
    }

    @Override
    public double getDouble(int column) throws SQLException {
        return translating(() -> at(column).getDouble(column - 1, row));
    }

    @Override
    public boolean getBoolean(int column) throws SQLException {
        return getDouble(column) != 0;
    }

    @Override
    public byte getByte(int column) throws SQLException {
        return (byte) within(column, Byte.MIN_VALUE, Byte.MAX_VALUE);
    }

    @Override
    public short getShort(int column) throws SQLException {
        return (short) within(column, Short.MIN_VALUE, Short.MAX_VALUE);
    }

    @Override
    public int getInt(int column) throws SQLException {
        return (int) within(column, Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    @Override
    public float getFloat(int column) throws SQLException {
        return (float) getDouble(column);
    }

    @Override
    public @Nullable String getString(int column) throws SQLException {
        return at(column).getString(column - 1, row);
    }

    @Override
    public byte @Nullable [] getBytes(int column) throws SQLException {
        return at(column).getBytes(column - 1, row);
    }

    @Override
    public @Nullable BigDecimal getBigDecimal(int column) throws SQLException {
        return getObject(column, BigDecimal.class);
    }

    @Override
    public @Nullable Date getDate(int column) throws SQLException {
        return getObject(column, Date.class);
    }

    @Override
    public @Nullable Timestamp getTimestamp(int column) throws SQLException {
        return getObject(column, Timestamp.class);
    }

    @Override
    public @Nullable Array getArray(int column) throws SQLException {
        return getObject(column, Array.class);
    }

    @Override
    public <T> @Nullable T getObject(String name, Class<T> type) throws SQLException {
        return getObject(findColumn(name), type);
    }

    @Override
    public ResultSetMetaData getMetaData() {
        return Completion.of(JdbcColumns.class, result.columns());
    }

    @Override
    public boolean wasNull() {
        return wasNull;
    }

    @Override
    public int getRow() {
        return onRow ? JdbcStatement.narrow(number) : 0;
    }

    @Override
    public int getType() {
        return TYPE_FORWARD_ONLY;
    }

    @Override
    public int getConcurrency() {
        return CONCUR_READ_ONLY;
    }

    @Override
    public @Nullable Statement getStatement() {
        return statement;
    }

    @Override
    public @Nullable SQLWarning getWarnings() {
        return null;
    }

    @Override
    public boolean isClosed() {
        return closed;
    }

    @Override
    public boolean getBoolean(String name) throws SQLException {
        return getBoolean(findColumn(name));
    }

    @Override
    public byte getByte(String name) throws SQLException {
        return getByte(findColumn(name));
    }

    @Override
    public short getShort(String name) throws SQLException {
        return getShort(findColumn(name));
    }

    @Override
    public int getInt(String name) throws SQLException {
        return getInt(findColumn(name));
    }

    @Override
    public long getLong(String name) throws SQLException {
        return getLong(findColumn(name));
    }

    @Override
    public float getFloat(String name) throws SQLException {
        return getFloat(findColumn(name));
    }

    @Override
    public double getDouble(String name) throws SQLException {
        return getDouble(findColumn(name));
    }

    @Override
    public @Nullable BigDecimal getBigDecimal(String name) throws SQLException {
        return getBigDecimal(findColumn(name));
    }

    @Override
    public @Nullable String getString(String name) throws SQLException {
        return getString(findColumn(name));
    }

    @Override
    public byte @Nullable [] getBytes(String name) throws SQLException {
        return getBytes(findColumn(name));
    }

    @Override
    public @Nullable Date getDate(String name) throws SQLException {
        return getDate(findColumn(name));
    }

    @Override
    public @Nullable Timestamp getTimestamp(String name) throws SQLException {
        return getTimestamp(findColumn(name));
    }

    @Override
    public @Nullable Array getArray(String name) throws SQLException {
        return getArray(findColumn(name));
    }

    @Override
    public @Nullable Object getObject(String name) throws SQLException {
        return getObject(findColumn(name));
    }
}
