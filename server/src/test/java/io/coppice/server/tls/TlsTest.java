package io.coppice.server.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.engine.network.Endpoint;
import io.coppice.engine.session.Engine;
import io.coppice.postgres.PostgresExtension;
import io.coppice.postgres.PostgresServer;
import io.coppice.server.http.HttpServer;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Real drivers, with passwords, over TLS.
class TlsTest {
    private static final String PASSWORD = "pä\u00A0ss \uFB01";

    @TempDir static Path directory;
    private static Path certificate;
    private static Engine engine;
    private static HttpServer http;
    private static PostgresServer postgres;

    @BeforeAll
    static void start() throws Exception {
        Process openssl =
                new ProcessBuilder(
                                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout key.pem -out certificate.pem"
                                        .split(" ", -1))
                        .directory(directory.toFile())
                        .redirectErrorStream(true)
                        .start();
        assertThat(openssl.waitFor())
                .as(new String(openssl.getInputStream().readAllBytes(), UTF_8))
                .isZero();
        certificate = directory.resolve("certificate.pem");
        Endpoint endpoint =
                new Endpoint(
                        Endpoint.loopback(0).address(),
                        0,
                        PemFiles.read(certificate, directory.resolve("key.pem")));
        engine = Engine.open(directory.resolve("data"));
        engine.extend(new PostgresExtension());
        http = HttpServer.start(engine, endpoint);
        postgres = PostgresServer.start(engine, endpoint);
        try (Connection admin = postgres("default", "", "verify-full")) {
            for (String sql :
                    List.of(
                            "CREATE ROLE ann WITH LOGIN PASSWORD '" + PASSWORD + "'",
                            "CREATE USER bo IDENTIFIED BY 'plain'",
                            "CREATE TABLE t (x int)",
                            "GRANT SELECT ON ALL TABLES IN SCHEMA default TO bo")) {
                admin.createStatement().execute(sql);
            }
        }
    }

    @AfterAll
    static void stop() {
        postgres.close();
        http.close();
        engine.close();
    }

    private static Connection postgres(String user, String password, String mode)
            throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://localhost:"
                        + postgres.port()
                        + "/default?sslmode="
                        + mode
                        + "&sslrootcert="
                        + certificate,
                user,
                password);
    }

    private static String value(Connection connection, String sql) throws SQLException {
        try (ResultSet rows = connection.createStatement().executeQuery(sql)) {
            assertThat(rows.next()).isTrue();
            return rows.getString(1);
        }
    }

    @Test
    void pgjdbcLogsInByScramAndDescribesOnlyWhatItMay() throws SQLException {
        try (Connection ann = postgres("ann", PASSWORD, "verify-full");
                Connection bo = postgres("bo", "plain", "require")) {
            assertThat(value(ann, "SELECT current_user || ' ' || current_setting('is_superuser')"))
                    .isEqualTo("ann off");
            assertThat(value(bo, "SHOW GRANTS")).startsWith("GRANT READ ON");
            assertThat(bo.prepareStatement("SELECT * FROM t").getMetaData().getColumnName(1))
                    .isEqualTo("x");
            assertThatThrownBy(() -> ann.prepareStatement("SELECT * FROM t").getMetaData())
                    .hasMessageContaining("GRANT READ");
            assertThatThrownBy(() ->
                            bo.prepareStatement("INSERT INTO t VALUES (?)").getParameterMetaData())
                    .hasMessageContaining("GRANT WRITE");
        }
    }

    @Test
    void refusesWrongPasswordsUnknownUsersAndPlainText() {
        for (String user : List.of("ann", "nobody")) {
            assertThatThrownBy(() -> postgres(user, "wrong", "require"))
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            failure -> assertThat(failure.getSQLState()).isEqualTo("28P01"));
        }
        assertThatThrownBy(() -> postgres("bo", "plain", "disable"))
                .hasMessageContaining("only TLS");
    }

    @Test
    void refusesBytesThatCameBeforeTheHandshake() throws IOException {
        try (Socket socket = new Socket(Endpoint.loopback(0).address(), postgres.port())) {
            socket.getOutputStream()
                    .write(ByteBuffer.allocate(12).putInt(8).putInt(80_877_103).array());
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("E")
                    .contains("Plain bytes");
        }
    }

    @Test
    void clickHousesDriverLogsIn() throws SQLException {
        try (Connection bo =
                DriverManager.getConnection(
                        "jdbc:clickhouse:https://localhost:"
                                + http.port()
                                + "/default?sslrootcert="
                                + certificate,
                        "bo",
                        "plain")) {
            assertThat(value(bo, "SELECT concat(currentUser(), toString(count())) FROM t"))
                    .isEqualTo("bo0");
        }
    }

    @Test
    void namesAFileThatHoldsNoKey() {
        assertThatThrownBy(() -> PemFiles.read(certificate, certificate))
                .hasMessageContaining("certificate.pem")
                .hasMessageContaining("BEGIN PRIVATE KEY");
    }
}
