package io.coppice.capture.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.capture.value.Document;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/// One session on the source, set up so that values print the same whatever the server's and this
/// process's defaults are.
public final class SourceConnection implements AutoCloseable {
    static final String APPLICATION = "coppice";

    private static final int LOCK_ATTEMPTS = 10;
    private static final String SETTINGS =
            """
            SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET IntervalStyle = 'postgres'; SET extra_float_digits = 3; \
            SET bytea_output = 'hex'; SET search_path = pg_catalog; SET standard_conforming_strings = on; SET jit = off; \
            SET row_security = off; SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; \
            SET synchronous_commit = local; SET default_transaction_isolation = 'read committed'; \
            SET default_transaction_read_only = off; SET client_min_messages = error; SET lock_timeout = 0; \
            SET quote_all_identifiers = off; \
            SELECT set_config(name, '0', false) FROM unnest(ARRAY['idle_session_timeout', 'transaction_timeout']) name \
            WHERE current_setting(name, true) IS NOT NULL\
            """;

    private final SourceUrl url;
    private final Connection connection;

    /// Work on the driver's objects.
    public interface Call<T> {
        T run() throws SQLException;
    }

    private SourceConnection(SourceUrl url, boolean replication) {
        this.url = url;
        Properties properties = new Properties();
        properties.setProperty("user", url.user());
        properties.setProperty("ApplicationName", APPLICATION);
        properties.setProperty("tcpKeepAlive", "true");
        properties.setProperty("loginTimeout", "30");
        properties.setProperty("assumeMinServerVersion", "10");
        if (url.password() != null) {
            properties.setProperty("password", url.password());
        }
        if (replication) {
            properties.setProperty("replication", "database");
            properties.setProperty("preferQueryMode", "simple");
            properties.setProperty("allowEncodingChanges", "true");
            properties.setProperty("socketFactory", PacedSockets.class.getName());
        }
        url.options()
                .forEach((name, value) ->
                        properties.setProperty(requireNonNull(SourceUrl.OPTIONS.get(name)), value));
        String address =
                "jdbc:postgresql://"
                        + url.host()
                        + ":"
                        + url.port()
                        + "/"
                        + SourceUrl.encode(url.database());
        connection =
                call(() ->
                        requireNonNull(new org.postgresql.Driver().connect(address, properties)));
        try {
            execute(SETTINGS);
        } catch (SourceException failure) {
            close();
            throw failure;
        }
    }

    public static SourceConnection open(SourceUrl url) {
        return new SourceConnection(url, false);
    }

    /// A session that can change nothing, and that finds and sees what the user's own would.
    public static SourceConnection forReading(SourceUrl url) {
        SourceConnection source = open(url);
        try {
            source.execute(
                    "RESET search_path; RESET row_security; RESET statement_timeout; SET default_transaction_read_only = on");
        } catch (SourceException failure) {
            source.close();
            throw failure;
        }
        return source;
    }

    public static SourceConnection forReplication(SourceUrl url) {
        return new SourceConnection(url, true);
    }

    public static String quote(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    public SourceUrl url() {
        return url;
    }

    public <T> T call(Call<T> work) {
        try {
            return work.run();
        } catch (SQLException failure) {
            throw new SourceException(url, failure);
        }
    }

    public void execute(String sql) {
        boolean _ =
                call(() -> {
                    try (Statement statement = connection.createStatement()) {
                        statement.setEscapeProcessing(false);
                        return statement.execute(sql);
                    }
                });
    }

    /// The rows of a statement as text, with NULL as an empty string.
    public List<List<String>> rows(String sql, String... parameters) {
        return call(() -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                for (int i = 0; i < parameters.length; i++) {
                    statement.setString(i + 1, parameters[i]);
                }
                List<List<String>> rows = new ArrayList<>();
                if (statement.execute()) {
                    ResultSet result = statement.getResultSet();
                    while (result.next()) {
                        List<String> row = new ArrayList<>();
                        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                            row.add(Objects.requireNonNullElse(result.getString(i), ""));
                        }
                        rows.add(row);
                    }
                }
                return rows;
            }
        });
    }

    public List<String> column(String sql, String... parameters) {
        return rows(sql, parameters).stream().map(List::getFirst).toList();
    }

    public String value(String sql, String... parameters) {
        return column(sql, parameters).getFirst();
    }

    public SourceEncoding encoding() {
        return new SourceEncoding(
                url,
                call(() ->
                        requireNonNull(
                                connection
                                        .unwrap(PGConnection.class)
                                        .getParameterStatus("server_encoding"))));
    }

    /// The JSON objects that a query gives. They come as bytes, since a name or a default may have
    /// no UTF-8 form.
    List<Document> documents(String sql, String... parameters) {
        SourceEncoding encoding = encoding();
        return column(
                        "SELECT encode(convert_to(document::text, getdatabaseencoding()), 'base64') FROM ("
                                + sql
                                + ") own(document)",
                        parameters)
                .stream()
                .map(text ->
                        Document.parse(
                                new String(
                                        encoding.toUtf8(Base64.getMimeDecoder().decode(text)),
                                        UTF_8)))
                .toList();
    }

    public boolean holds(String condition, String... parameters) {
        return value("SELECT (" + condition + ")::int", parameters).equals("1");
    }

    /// The source's clock, in microseconds since 1970.
    public long now() {
        return Long.parseLong(
                value("SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::int8"));
    }

    /// Runs work in a transaction that gives up soon on a lock, since the application's statements
    /// would queue behind it.
    public void briefly(Runnable work) {
        inTransaction("2s", work);
    }

    /// The same for work whose lock keeps readers out too. It waits only a moment at a time, and
    /// lets them pass in between.
    void exclusively(Runnable work) {
        for (int attempt = 1; ; attempt++) {
            try {
                inTransaction("100ms", work);
                return;
            } catch (SourceException failure) {
                if (!failure.isInUse() || attempt == LOCK_ATTEMPTS) {
                    throw failure;
                }
                execute("SELECT pg_sleep(0.2)");
            }
        }
    }

    void inTransaction(String lockTimeout, Runnable work) {
        execute("BEGIN; SET LOCAL lock_timeout = '" + lockTimeout + "'");
        try {
            work.run();
        } catch (RuntimeException failure) {
            execute("ROLLBACK");
            throw failure;
        }
        execute("COMMIT");
    }

    boolean isAtLeast(int version) {
        return call(() -> connection.getMetaData().getDatabaseMajorVersion()) >= version;
    }

    /// Has a statement fail if the server says nothing for a minute. For a session that runs only
    /// quick ones.
    public void limitSilence() {
        boolean _ =
                call(() -> {
                    connection.setNetworkTimeout(Runnable::run, 60_000);
                    return true;
                });
    }

    public CopyManager copies() {
        return call(() -> connection.unwrap(PGConnection.class).getCopyAPI());
    }

    /// Cuts the connection. Any thread may call this, and a call that is blocked on it fails.
    public void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException alreadyGone) {
            // There is nothing left to cut.
        }
    }

    /// Asks the server to give up the running statement, which might not notice an [#abort()] while
    /// it waits.
    public void cancel() {
        try {
            connection.unwrap(PGConnection.class).cancelQuery();
        } catch (SQLException alreadyGone) {
            // There is nothing left to cancel.
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException alreadyGone) {
            // The server ends the session by itself.
        }
    }
}
