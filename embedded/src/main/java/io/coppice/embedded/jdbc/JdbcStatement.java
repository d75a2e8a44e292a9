package io.coppice.embedded.jdbc;

import static java.util.Objects.requireNonNull;

import io.coppice.embedded.Result;
import io.coppice.storage.merge.Work;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Runs SQL, and holds the latest result.
abstract class JdbcStatement extends JdbcObject implements Statement {
    private final JdbcConnection connection;
    private final List<String> batch = new ArrayList<>();
    private @Nullable ResultSet rows;
    private long written = -1;
    private long mostRows;
    private int timeoutSeconds;
    private int fetchSize;
    private volatile boolean running;
    private boolean closed;

    JdbcStatement(JdbcConnection connection) {
        this.connection = connection;
    }

    boolean run(String sql, @Nullable Object[] values) throws SQLException {
        if (isClosed()) {
            throw new SQLException("The statement is closed", "55000");
        }
        dropResult();
        running = true;
        CompletableFuture<Boolean> timer = new CompletableFuture<>();
        if (timeoutSeconds > 0) {
            var _ =
                    timer.completeOnTimeout(true, timeoutSeconds, TimeUnit.SECONDS)
                            .thenAccept(late -> {
                                if (late) {
                                    cancel();
                                }
                            });
        }
        try {
            Result result = connection.query(sql, values);
            if (result.columns().isEmpty()) {
                written = result.writtenRows();
                return false;
            }
            JdbcResultSet given = Completion.of(JdbcResultSet.class, this, result, mostRows);
            rows = given;
            given.awaitFirstRows();
            return true;
        } finally {
            timer.complete(false);
            running = false;
        }
    }

    ResultSet rows(boolean given) throws SQLException {
        if (!given) {
            throw new SQLException("The statement gives no rows", "02000");
        }
        return requireNonNull(rows);
    }

    long written(boolean givesRows) throws SQLException {
        if (givesRows) {
            dropResult();
            throw new SQLException("The statement gives rows. Use executeQuery", "0100E");
        }
        return written;
    }

    static int narrow(long count) {
        return Math.clamp(count, -1, Integer.MAX_VALUE);
    }

    private void dropResult() throws SQLException {
        if (rows != null) {
            rows.close();
        }
        rows = null;
        written = -1;
    }

    /// Runs the entries of a batch one at a time.
    <T> int[] each(List<T> entries, Function<T, Work<Boolean>> work) throws SQLException {
        int[] counts = new int[entries.size()];
        int done = 0;
        try {
            for (; done < counts.length; done++) {
                counts[done] = narrow(written(work.apply(entries.get(done)).run()));
            }
            return counts;
        } catch (SQLException failure) {
            throw new BatchUpdateException(
                    failure.getMessage(),
                    failure.getSQLState(),
                    failure.getErrorCode(),
                    Arrays.copyOf(counts, done),
                    failure);
        } finally {
            entries.clear();
        }
    }

    @Override
    public void addBatch(String sql) {
        batch.add(sql);
    }

    @Override
    public void clearBatch() {
        batch.clear();
    }

    @Override
    public void cancel() {
        if (running) {
            connection.session.cancel();
        }
    }

    @Override
    public void setMaxRows(int most) {
        mostRows = most;
    }

    @Override
    public void setQueryTimeout(int seconds) {
        timeoutSeconds = seconds;
    }

    @Override
    public void setFetchSize(int hint) {
        fetchSize = hint;
    }

    @Override
    public void clearWarnings() {}

    @Override
    public boolean getMoreResults() throws SQLException {
        dropResult();
        return false;
    }

    @Override
    public void close() throws SQLException {
        closed = true;
        dropResult();
    }

    @Override
    public boolean execute(String sql) throws SQLException {
        return run(sql, new Object[0]);
    }

    @Override
    public ResultSet executeQuery(String sql) throws SQLException {
        return rows(execute(sql));
    }

    @Override
    public int executeUpdate(String sql) throws SQLException {
        return narrow(executeLargeUpdate(sql));
    }

    @Override
    public long executeLargeUpdate(String sql) throws SQLException {
        return written(execute(sql));
    }

    @Override
    public int[] executeBatch() throws SQLException {
        return each(batch, sql -> () -> execute(sql));
    }

    @Override
    public @Nullable ResultSet getResultSet() {
        return rows;
    }

    @Override
    public int getUpdateCount() {
        return narrow(written);
    }

    @Override
    public long getLargeUpdateCount() {
        return written;
    }

    @Override
    public int getMaxRows() {
        return narrow(mostRows);
    }

    @Override
    public int getQueryTimeout() {
        return timeoutSeconds;
    }

    @Override
    public int getFetchSize() {
        return fetchSize;
    }

    @Override
    public int getResultSetType() {
        return ResultSet.TYPE_FORWARD_ONLY;
    }

    @Override
    public int getResultSetConcurrency() {
        return ResultSet.CONCUR_READ_ONLY;
    }

    @Override
    public Connection getConnection() {
        return connection;
    }

    @Override
    public @Nullable SQLWarning getWarnings() {
        return null;
    }

    @Override
    public boolean isClosed() {
        return closed || connection.isClosed();
    }
}
