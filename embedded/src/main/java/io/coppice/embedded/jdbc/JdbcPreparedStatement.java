package io.coppice.embedded.jdbc;

import io.coppice.sql.parse.Placeholders;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A statement with `?` marks. A batch of plain inserts is sent as one, and so is atomic.
abstract class JdbcPreparedStatement extends JdbcStatement implements PreparedStatement {
    private final String sql;
    private final int rowsStart;
    private final @Nullable Object[] values;
    private final BitSet given = new BitSet();
    private final List<@Nullable Object[]> batch = new ArrayList<>();

    JdbcPreparedStatement(JdbcConnection connection, String sql) {
        super(connection);
        this.sql = sql;
        Placeholders places = Placeholders.in(sql);
        rowsStart = places.rowsStart();
        values = new Object[places.count()];
    }

    @Override
    public void setObject(int place, @Nullable Object value) throws SQLException {
        if (place < 1 || place > values.length) {
            throw new SQLException(
                    "The statement has "
                            + values.length
                            + " parameters, and none with the number "
                            + place,
                    "07009");
        }
        values[place - 1] =
                switch (value) {
                    case Timestamp time -> time.toInstant();
                    case Date day -> day.toLocalDate();
                    case Array array -> array.getArray();
                    case byte[] bytes -> bytes.clone();
                    case null, default -> value;
                };
        given.set(place - 1);
    }

    @Override
    public void setObject(int place, @Nullable Object value, int type) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void setNull(int place, int type) throws SQLException {
        setObject(place, null);
    }

    @Override
    public void setNull(int place, int type, String name) throws SQLException {
        setObject(place, null);
    }

    @Override
    public void setBoolean(int place, boolean value) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void setByte(int place, byte value) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void setShort(int place, short value) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void setInt(int place, int value) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void setLong(int place, long value) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void setFloat(int place, float value) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void setDouble(int place, double value) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void setBigDecimal(int place, BigDecimal value) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void setString(int place, String value) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void setBytes(int place, byte[] value) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void setDate(int place, Date value) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void setTimestamp(int place, Timestamp value) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void setArray(int place, Array value) throws SQLException {
        setObject(place, value);
    }

    @Override
    public void clearParameters() {
        given.clear();
    }

    private @Nullable Object[] values() throws SQLException {
        if (given.cardinality() < values.length) {
            throw new SQLException(
                    "The parameter " + (given.nextClearBit(0) + 1) + " has no value", "07001");
        }
        return values.clone();
    }

    @Override
    public void addBatch() throws SQLException {
        batch.add(values());
    }

    @Override
    public void clearBatch() {
        batch.clear();
    }

    @Override
    public int[] executeBatch() throws SQLException {
        if (rowsStart < 0 || batch.size() < 2) {
            return each(batch, entry -> () -> run(sql, entry));
        }
        String all = sql + ("\n," + sql.substring(rowsStart)).repeat(batch.size() - 1);
        Object[] allValues = batch.stream().flatMap(Stream::of).toArray();
        int[] counts = new int[batch.size()];
        batch.clear();
        Arrays.fill(
                counts,
                each(new ArrayList<>(List.of(all)), insert -> () -> run(insert, allValues))[0]
                        / counts.length);
        return counts;
    }

    @Override
    public boolean execute() throws SQLException {
        return run(sql, values());
    }

    @Override
    public ResultSet executeQuery() throws SQLException {
        return rows(execute());
    }

    @Override
    public int executeUpdate() throws SQLException {
        return narrow(executeLargeUpdate());
    }

    @Override
    public long executeLargeUpdate() throws SQLException {
        return written(execute());
    }
}
