package io.coppice.embedded.jdbc;

import io.coppice.embedded.Result;
import io.coppice.embedded.Session;
import io.coppice.sql.syntax.Quoting;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// A session. Without auto-commit, each statement that finds no transaction block begins one.
abstract class JdbcConnection extends JdbcObject implements Connection {
    final Session session;
    private final String url;
    private final Runnable release;
    private boolean autoCommit = true;
    private boolean inBlock;
    private boolean closed;

    JdbcConnection(Session session, String url, Runnable release) {
        this.session = session;
        this.url = url;
        this.release = release;
    }

    void run(String sql) throws SQLException {
        translating(() -> session.execute(sql));
    }

    Result query(String sql, @Nullable Object[] values) throws SQLException {
        if (!autoCommit && !inBlock) {
            run("BEGIN");
            inBlock = true;
        }
        return translating(() -> session.query(sql, values));
    }

    /// Runs a query of the driver's own, which begins no block.
    ResultSet lookUp(String sql, @Nullable Object... values) throws SQLException {
        return Completion.of(
                JdbcResultSet.class, null, translating(() -> session.query(sql, values)), 0L);
    }

    private String text(String sql) throws SQLException {
        try (ResultSet rows = lookUp(sql)) {
            rows.next();
            return rows.getString(1);
        }
    }

    private void endBlock(String how) throws SQLException {
        if (autoCommit) {
            throw new SQLException("The connection commits each statement by itself", "25000");
        }
        if (inBlock) {
            inBlock = false;
            run(how);
        }
    }

    @Override
    public void commit() throws SQLException {
        endBlock("COMMIT");
    }

    @Override
    public void rollback() throws SQLException {
        endBlock("ROLLBACK");
    }

    @Override
    public void setAutoCommit(boolean wanted) throws SQLException {
        if (wanted && !autoCommit) {
            commit();
        }
        autoCommit = wanted;
    }

    @Override
    public Statement createStatement(int type, int concurrency) throws SQLException {
        requirePlain(type, concurrency);
        return createStatement();
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int type, int concurrency)
            throws SQLException {
        requirePlain(type, concurrency);
        return prepareStatement(sql);
    }

    private static void requirePlain(int type, int concurrency) throws SQLException {
        requireSupported(
                type == ResultSet.TYPE_FORWARD_ONLY && concurrency == ResultSet.CONCUR_READ_ONLY,
                "Results are read once, forwards");
    }

    @Override
    public void setTransactionIsolation(int level) throws SQLException {
        requireSupported(
                level != TRANSACTION_SERIALIZABLE && level != TRANSACTION_NONE,
                "A transaction reads one snapshot, which is REPEATABLE READ");
    }

    /// JDBC defines this as a hint. The setting `readonly` is a rule.
    @Override
    public void setReadOnly(boolean hint) {}

    @Override
    public void setSchema(String database) throws SQLException {
        run("USE " + Quoting.backticked(database));
    }

    /// There are no catalogs, and JDBC has such a driver ignore this.
    @Override
    public void setCatalog(String catalog) {}

    @Override
    public void clearWarnings() {}

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            session.close();
            release.run();
        }
    }

    @Override
    public Statement createStatement() {
        return Completion.of(JdbcStatement.class, this);
    }

    @Override
    public PreparedStatement prepareStatement(String sql) {
        return Completion.of(JdbcPreparedStatement.class, this, sql);
    }

    @Override
    public DatabaseMetaData getMetaData() {
        return Completion.of(JdbcMetaData.class, this, url);
    }

    @Override
    public java.sql.Array createArrayOf(String type, Object[] elements) {
        return Completion.of(JdbcArray.class, Arrays.asList(elements));
    }

    @Override
    public String nativeSQL(String sql) {
        return sql;
    }

    @Override
    public boolean getAutoCommit() {
        return autoCommit;
    }

    @Override
    public int getTransactionIsolation() {
        return TRANSACTION_REPEATABLE_READ;
    }

    @Override
    public int getHoldability() {
        return ResultSet.HOLD_CURSORS_OVER_COMMIT;
    }

    @Override
    public boolean isReadOnly() {
        return false;
    }

    @Override
    public String getSchema() throws SQLException {
        return text("SELECT currentDatabase()");
    }

    @Override
    public @Nullable String getCatalog() {
        return null;
    }

    @Override
    public @Nullable SQLWarning getWarnings() {
        return null;
    }

    @Override
    public synchronized boolean isClosed() {
        return closed;
    }

    @Override
    public boolean isValid(int seconds) {
        return !isClosed();
    }
}
