package io.coppice.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.engine.network.Endpoint;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Statement;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UsersTest {
    private static final String DENIED = "(ACCESS_DENIED)";

    /// Each kind of statement, after the least grant that lets it run. `*` is ADMIN on all
    /// databases.
    private static final String NEEDS =
"""
-     SELECT 1
-     SHOW DATABASES
-     SHOW PROCESSLIST
-     SHOW GRANTS
-     SHOW USERS
-     EXISTS TABLE d.t
-     EXISTS DATABASE d
-     KILL QUERY WHERE 0
-     SYSTEM FLUSH LOGS
-     SET max_threads = 1
-     SET ROLE NONE
-     SET DEFAULT ROLE ALL TO CURRENT_USER
-     DROP INDEX i
-     BEGIN
-     COMMIT
-     ROLLBACK
READ  USE d
READ  SELECT * FROM d.t
READ  SELECT (SELECT max(x) FROM D.T)
READ  SELECT system$clustering_depth('d.t')
READ  EXPLAIN SELECT * FROM d.t
READ  DESCRIBE d.t
READ  SHOW TABLES FROM d
READ  SHOW CREATE TABLE d.t
READ  SHOW CREATE DATABASE d
READ  CHECK TABLE d.t
READ  ADVISE TABLE d.t
READ  SYSTEM SYNC CAPTURE d
READ  SYSTEM SYNC REPLICA d.t
WRITE INSERT INTO d.t VALUES (1, 1)
WRITE INSERT INTO d.t SELECT 2, 2
WRITE UPDATE d.t SET y = 3
WRITE DELETE FROM d.t WHERE x = 1
WRITE ALTER TABLE d.t DELETE WHERE x = 2
WRITE MERGE INTO d.t USING (SELECT 1 AS n) s ON x = n WHEN MATCHED THEN DELETE -- postgresql
WRITE TRUNCATE d.t
ADMIN ALTER TABLE d.t ADD COLUMN z Int8
ADMIN ALTER TABLE d.t DETACH PARTITION ID 'all'
ADMIN ALTER TABLE d.t FREEZE
ADMIN CALL set_table_property('d.t', 'orientation', 'column')
ADMIN OPTIMIZE TABLE d.t
ADMIN SYSTEM START MERGES d.t
ADMIN SYSTEM DROP REPLICA 'r' FROM TABLE d.t
ADMIN SYSTEM DROP LOST PARTS FROM TABLE d.t
ADMIN CREATE TABLE d.u (x Int8)
ADMIN CREATE VIEW d.v AS SELECT 1
ADMIN CREATE MATERIALIZED VIEW d.m ORDER BY x AS SELECT x FROM d.t
ADMIN EXCHANGE TABLES d.u AND d.u
ADMIN DETACH TABLE d.v
ADMIN ATTACH TABLE d.v
ADMIN CREATE DICTIONARY d.k (x Int8) PRIMARY KEY x SOURCE(CLICKHOUSE(TABLE 't')) LAYOUT(FLAT())
READ  SELECT dictHas('d.k', 1)
READ  SELECT * FROM merge('d', '^t')
ADMIN SYSTEM RELOAD DICTIONARY d.k
ADMIN CREATE MATERIALIZED VIEW d.f REFRESH EVERY 1 DAY ORDER BY x AS SELECT x FROM d.t
ADMIN SYSTEM REFRESH VIEW d.f
ADMIN SYSTEM STOP VIEW d.f
-     SYSTEM DROP MARK CACHE
*     CREATE DICTIONARY d.j (x Int8) PRIMARY KEY x SOURCE(FILE(PATH 'a.csv' FORMAT 'CSV')) LAYOUT(FLAT())
*     SYSTEM RELOAD DICTIONARIES
*     CREATE FUNCTION f AS x -> x
*     DROP FUNCTION f
*     CREATE SETTINGS PROFILE p SETTINGS max_threads = 1
*     DROP SETTINGS PROFILE p
ADMIN RENAME TABLE d.u TO d.w
ADMIN DROP TABLE d.w
ADMIN UNDROP TABLE d.w
ADMIN CREATE TABLE d.twin CLONE d.t
ADMIN DROP TABLE d.w, d.twin
ADMIN PURGE TABLE d.w
ADMIN CREATE TYPE d.e AS ENUM ('a') -- postgresql
ADMIN ALTER TYPE d.e ADD VALUE 'b' -- postgresql
ADMIN DROP TYPE d.e
ADMIN CREATE INDEX i ON d.t (x)
ADMIN BACKUP DATABASE d TO File('b')
ADMIN CHECK CAPTURE d
ADMIN GRANT READ ON d.* TO on_READ
ADMIN REVOKE WRITE ON d.* FROM on_READ
ADMIN TRUNCATE DATABASE d
ADMIN DROP DATABASE d
ADMIN UNDROP DATABASE d
ADMIN DROP DATABASE d
ADMIN PURGE DATABASE d
ADMIN CREATE DATABASE d
*     CREATE TABLE d.r (x Int8) ENGINE = ReplicatedMergeTree('/r', 'r') ORDER BY x
*     RENAME DATABASE d TO e
*     RESTORE DATABASE d FROM File('b')
*     CHECK BACKUP File('b')
*     RESTORE TABLE d.t AS d.t2 FROM File('b')
*     SELECT * FROM file('a.csv')
*     INSERT INTO FUNCTION file('b.csv') SELECT 1
*     SYSTEM START MERGES
*     CREATE CAPTURE d FROM 'x'
*     ALTER CAPTURE d PAUSE
*     DROP CAPTURE d
*     CREATE DATABASE d ENGINE = MaterializedPostgreSQL('x')
*     GRANT READ ON *.* TO on_ADMIN
*     SHOW GRANTS FOR default
*     CREATE CLUSTER c SHARD ('127.0.0.1:1')
*     DROP TABLE d.t ON CLUSTER c
*     DROP CLUSTER c
*     SYSTEM DROP QUERY CONDITION CACHE
*     CREATE DISK cold AS File('none')
*     ALTER DISK cold CLAIM
*     DROP DISK cold
*     SYSTEM DROP FILESYSTEM CACHE
*     SYSTEM START MOVES
*     CREATE USER another
*     ALTER USER another SUPERUSER
*     DROP USER another
*     GRANT nobody TO on_READ
*     ALTER ROLE nobody RENAME TO somebody
*     SET DEFAULT ROLE NONE TO default
*     CREATE ROW POLICY p ON d.t USING 1 TO on_READ
*     DROP ROW POLICY IF EXISTS p ON d.t
""";

    @TempDir static Path shared;
    private static TestServer server;

    @BeforeAll
    static void start() {
        server = new TestServer(shared);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static void run(String... statements) {
        for (String sql : statements) {
            server.ask(sql);
        }
    }

    private static String as(String user, String sql) {
        return server.post(sql, "user", user, "dialect", dialectOf(sql).name()).body().strip();
    }

    private static Dialect dialectOf(String sql) {
        return sql.endsWith("-- postgresql") ? Dialect.named(Dialect.STANDARD) : Dialect.CLICKHOUSE;
    }

    @Test
    void everyKindOfStatementNeedsItsRightAndNoMore() {
        run(
                "CREATE DATABASE d",
                "CREATE TABLE d.t (x Int8, y Int8) ORDER BY x",
                "CREATE USER on_none",
                "CREATE USER on_READ",
                "CREATE USER on_WRITE",
                "CREATE USER on_ADMIN",
                "GRANT SELECT ON d.* TO on_READ",
                "GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA d TO on_WRITE",
                "GRANT ALL PRIVILEGES ON DATABASE d TO on_ADMIN");
        List<String> levels = List.of("-", "READ", "WRITE", "ADMIN", "*");
        List<String> users = List.of("on_none", "on_READ", "on_WRITE", "on_ADMIN", "default");
        Set<Class<?>> kinds = new HashSet<>();
        for (String line : NEEDS.lines().toList()) {
            int level = levels.indexOf(line.substring(0, 6).strip());
            String sql = line.substring(6);
            kinds.add(
                    Parser.command(sql.replace(" (1, 1)", ""), dialectOf(sql))
                            .statement()
                            .getClass());
            users.subList(0, level)
                    .forEach(user ->
                            assertThat(as(user, sql)).as(user + ": " + sql).endsWith(DENIED));
            assertThat(as(users.get(level), sql))
                    .as(sql)
                    .doesNotContain(DENIED, "SYNTAX_ERROR", "LOGICAL_ERROR");
        }
        assertThat(kinds).containsExactlyInAnyOrder(Statement.class.getPermittedSubclasses());
    }

    @Test
    void theRightToFilesWritesOnlyInTheirFolderAndShowsNoDatabase() {
        run("CREATE DATABASE unseen", "CREATE USER filer", "GRANT FILE ON *.* TO filer");
        assertThat(as("filer", "SHOW DATABASES")).doesNotContain("unseen");
        assertThat(as("default", "GRANT FILE ON unseen.* TO filer")).contains("ON *.*");
        assertThat(as("filer", "INSERT INTO FUNCTION file('../o.csv') SELECT 1"))
                .contains("is not inside");
        for (String name : List.of("o.csv", "o.tsv.gz", "o.tsv.zst")) {
            String insert = "INSERT INTO FUNCTION file('" + name + "', 'auto', 'n UInt8') ";
            assertThat(as("filer", insert + "SELECT 1")).isEmpty();
            assertThat(as("filer", insert + "VALUES (2)")).isEmpty();
            assertThat(as("filer", insert + "SELECT number FROM numbers(300)"))
                    .contains("does not fit");
            assertThat(as("filer", "SELECT sum(n) FROM file('" + name + "', 'auto', 'n UInt8')"))
                    .isEqualTo("3");
        }
        String parquet = "INSERT INTO FUNCTION file('o.parquet') SELECT ";
        assertThat(as("filer", parquet + "1")).isEmpty();
        assertThat(as("filer", parquet + "2")).contains("exists");
        assertThat(as("filer", parquet + "3 SETTINGS engine_file_truncate_on_insert = 1"))
                .isEmpty();
        assertThat(as("filer", "SELECT * FROM file('o.parquet')")).isEqualTo("3");
    }

    @Test
    void systemTablesShowOnlyWhatTheUserMaySee() {
        run(
                "CREATE DATABASE hidden_db",
                "CREATE TABLE hidden_db.hidden_t (hidden_c String)",
                "INSERT INTO hidden_db.hidden_t VALUES ('hidden_v')",
                "CREATE TABLE hidden_here (x Int8)",
                "CREATE USER hidden_u",
                "GRANT WRITE ON hidden_db.* TO hidden_u",
                "CREATE USER outsider");
        List<String> tables =
                new ArrayList<>(
                        List.of(
                                "pg_class",
                                "pg_namespace",
                                "pg_database",
                                "pg_attribute",
                                "pg_roles",
                                "information_schema.columns",
                                "hologres.hg_table_info"));
        as("outsider", "SHOW TABLES FROM system")
                .lines()
                .filter(name -> !name.matches("(numbers|zeros).*|functions"))
                .forEach(name -> tables.add("system." + name));
        assertThat(tables).contains("system.query_log", "system.parts_columns", "system.grants");
        tables.forEach(table ->
                assertThat(server.ask("SELECT * FROM " + table, "user", "outsider"))
                        .as(table)
                        .doesNotContain("hidden_"));
        assertThat(as("outsider", "SELECT * FROM hidden_d.t"))
                .endsWith(DENIED)
                .doesNotContain("hidden_db");
        assertThat(as("outsider", "SELECT * FROM hidden_her"))
                .endsWith(DENIED)
                .doesNotContain("hidden_here");
        assertThat(as("hidden_u", "SHOW TABLES FROM hidden_db")).isEqualTo("hidden_t");
        assertThat(as("hidden_u", "SELECT count() FROM system.parts_columns")).isEqualTo("0");
        assertThat(as("hidden_u", "SELECT * FROM hidden_db.hidden_t")).endsWith(DENIED);
        assertThat(
                        as(
                                "hidden_u",
                                "SELECT DISTINCT user, currentUser(), current_user FROM system.query_log"))
                .isEqualTo("hidden_u\thidden_u\thidden_u");
    }

    @Test
    void viewsLendNoRightsButAMaterializedViewRunsAsItsCreator() {
        run(
                "CREATE DATABASE open",
                "CREATE DATABASE closed",
                "CREATE TABLE open.t (x Int32 PRIMARY KEY)",
                "CREATE TABLE closed.t (x Int32)",
                "CREATE VIEW open.v AS SELECT * FROM closed.t",
                "CREATE MATERIALIZED VIEW open.m TO closed.t AS SELECT x FROM open.t",
                "CREATE USER owner",
                "CREATE USER feeder",
                "GRANT ADMIN ON open.* TO owner",
                "GRANT WRITE ON open.* TO feeder");
        for (String sql :
                List.of(
                        "SELECT * FROM open.v",
                        "SELECT * FROM open.m",
                        "INSERT INTO open.m VALUES (1)",
                        "TRUNCATE open.m",
                        "CREATE TABLE open.c AS closed.t",
                        "CREATE MATERIALIZED VIEW open.spy ORDER BY tuple() AS SELECT x FROM closed.t")) {
            assertThat(as("owner", sql)).as(sql).endsWith(DENIED);
        }
        assertThat(
                        as(
                                "owner",
                                "CREATE MATERIALIZED VIEW open.seen ORDER BY tuple() AS SELECT name FROM open.t, system.users"))
                .isEmpty();
        assertThat(as("feeder", "INSERT INTO open.t VALUES (7)")).isEmpty();
        assertThat(
                        as(
                                "feeder",
                                "INSERT INTO open.t VALUES (7) ON CONFLICT (x) DO UPDATE SET x = 8"))
                .endsWith(DENIED);
        run("INSERT INTO open.t VALUES (9)");
        assertThat(server.ask("SELECT sum(x) FROM closed.t")).isEqualTo("16");
        assertThat(server.ask("SELECT DISTINCT name FROM open.seen")).isEqualTo("owner");
        assertThat(as("default", "DROP USER owner")).contains("open.seen");
        // A default is computed with the rights of whoever inserts.
        assertThat(
                        as(
                                "owner",
                                "CREATE TABLE open.trap (x Int8, y String DEFAULT (SELECT max(query) FROM system.query_log))"))
                .startsWith("Code:");
    }

    @Test
    void passwordsAreCheckedAndNeverShown() {
        run("CREATE USER ann IDENTIFIED WITH sha256_password BY 's3cret:é'");
        assertThat(server.ask("SELECT currentUser()", "user", "ann", "password", "s3cret:é"))
                .isEqualTo("ann");
        assertThat(
                        server.send(
                                        server.request("query", "SELECT currentUser()")
                                                .header(
                                                        "Authorization",
                                                        "Basic "
                                                                + Base64.getEncoder()
                                                                        .encodeToString(
                                                                                "ann:s3cret:é"
                                                                                        .getBytes(
                                                                                                UTF_8))))
                                .body())
                .isEqualTo("ann\n");
        HttpResponse<String> wrong = server.post("SELECT 1", "user", "ann", "password", "s3cret");
        assertThat(wrong.statusCode()).isEqualTo(403);
        assertThat(wrong.body().strip())
                .isEqualTo(as("nobody", "SELECT 1").replace("nobody", "ann"));
        server.ask("ALTER USER ann PASSWORD 's3cret2'", "user", "ann", "password", "s3cret:é");
        assertThat(server.post("SELECT 1", "user", "ann", "password", "s3cret:é").statusCode())
                .isEqualTo(403);
        assertThat(
                        server.send(
                                        server.request("query", "SELECT 1")
                                                .header("X-ClickHouse-User", "ann")
                                                .header("X-ClickHouse-Key", "s3cret2"))
                                .body())
                .isEqualTo("1\n");
        for (String slip :
                List.of(
                        "CREATE USER ann IDENTIFIED BY 's3cret'",
                        "CREATE USER b IDENTIFIED BY s3cret",
                        "CREATE USER b PASSWORD 1s3cret",
                        "CREATE USER b s3cret",
                        "CREATE USR b PASSWORD 's3cret'",
                        "ALTER USER b IDENTIFIED BY 's3cret' x y")) {
            assertThat(as("default", slip)).startsWith("Code:").doesNotContain("s3cret");
        }
        assertThat(server.ask("SELECT * FROM system.query_log"))
                .contains("ALTER USER ann [hidden]")
                .doesNotContain("s3cret");
        assertThat(shared.resolve("users")).content().doesNotContain("s3cret");
    }

    @Test
    void sessionsBelongToTheirUserAndFollowItsRights() {
        run("CREATE USER bo", "CREATE DATABASE bos", "GRANT READ ON bos.* TO bo");
        server.ask("USE bos", "user", "bo", "session_id", "s");
        assertThat(server.ask("SELECT currentDatabase()", "session_id", "s")).isEqualTo("default");
        run("REVOKE ALL ON *.* FROM bo");
        assertThat(server.post("SHOW TABLES", "user", "bo", "session_id", "s").body())
                .contains(DENIED);
        run("DROP USER bo", "CREATE USER bo");
        assertThat(server.ask("SELECT currentDatabase()", "user", "bo", "session_id", "s"))
                .isEqualTo("default");
    }

    @Test
    void aRevokeNeverLeavesTheRightInForce() {
        run("CREATE USER cy", "GRANT READ ON *.* TO cy", "GRANT ALL ON a.* TO cy");
        assertThat(as("cy", "SHOW GRANTS"))
                .isEqualTo("GRANT READ ON *.* TO cy\nGRANT ADMIN ON a.* TO cy");
        assertThat(as("default", "REVOKE READ ON b.* FROM cy")).contains("through READ ON *.*");
        assertThat(as("default", "REVOKE WRITE ON a.* FROM cy")).contains("through ADMIN ON a.*");
        assertThat(as("default", "GRANT ADMIN ON a.t TO cy")).contains("whole databases");
        assertThat(as("default", "DROP USER default")).contains("always exists");
        assertThat(as("default", "REVOKE ALL ON *.* FROM default")).contains("must keep ADMIN");
    }

    @Test
    void aSessionCannotRaiseItsUsersLimits() {
        run(
                "CREATE USER slow SETTINGS max_execution_time = 0.05",
                "CREATE USER small SETTINGS max_memory_usage = '1Mi'");
        assertThat(
                        as(
                                "slow",
                                "SELECT sum(number) FROM system.numbers SETTINGS max_execution_time = 0"))
                .endsWith("(TIMEOUT_EXCEEDED)");
        assertThat(as("small", "SELECT length(groupArray(number)) FROM numbers(500000)"))
                .endsWith("(MEMORY_LIMIT_EXCEEDED)");
        assertThat(as("slow", "SET max_execution_time = 9"))
                .endsWith("(SETTING_CONSTRAINT_VIOLATION)");
        assertThat(as("small", "SELECT 1 SETTINGS max_memory_usage = '1Gi'"))
                .endsWith("(SETTING_CONSTRAINT_VIOLATION)");
        assertThat(as("small", "ALTER USER small SETTINGS max_memory_usage = 0")).endsWith(DENIED);
    }

    @Test
    void metricsCountStatementsForThoseWhoLogIn() throws IOException {
        run("CREATE USER watcher");
        String request = " HTTP/1.1\r\nConnection: close\r\n\r\n";
        assertThat(server.askRaw("GET /metrics?user=watcher" + request))
                .contains("version=0.0.4", "# TYPE coppice_parts gauge\n")
                .containsPattern("\ncoppice_statement_duration_seconds_count [1-9]");
        assertThat(server.askRaw("GET /metrics?user=stranger" + request))
                .startsWith("HTTP/1.1 403");
    }

    @Test
    void connectionsAreBoundedInNumberAndIdleTime() throws IOException {
        try (HttpServer small =
                        HttpServer.start(
                                server.engine(),
                                Endpoint.loopback(0),
                                new OpenConnections.Limits(1, Duration.ofMillis(500)));
                Socket idle = new Socket(Endpoint.loopback(0).address(), small.port());
                Socket second = new Socket(Endpoint.loopback(0).address(), small.port())) {
            second.getOutputStream().write("GET /ping HTTP/1.1\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(second.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 503");
            idle.setSoTimeout(60_000);
            assertThat(idle.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void usersOutliveTheProcessAndGuardAnExposedPort(@TempDir Path directory) {
        // Only the guard sees this address. Nothing binds it.
        Endpoint exposed = new Endpoint(InetAddress.ofLiteral("0.0.0.0"), 0, null);
        try (TestServer first = new TestServer(directory)) {
            assertThat(first.ask("SELECT currentUser()", "user", "anyone", "password", "anything"))
                    .isEqualTo("default");
            assertThatThrownBy(() -> exposed.guard(first.engine().services().users()))
                    .hasMessageContaining("only on loopback");
            first.ask("CREATE USER `a b%` SETTINGS max_execution_time = 1.5");
            first.ask("GRANT WRITE ON `x:y`.* TO `a b%`");
            first.ask("ALTER USER default IDENTIFIED BY 'p'");
        }
        try (TestServer second = new TestServer(directory)) {
            assertThat(
                            second.ask(
                                    "SELECT max_execution_time, access_type, database FROM system.users, system.grants",
                                    "user",
                                    "a b%"))
                    .isEqualTo("1.5\tWRITE\tx:y");
            exposed.guard(second.engine().services().users());
            assertThat(second.post("SELECT 1", "user", "a b%").statusCode()).isEqualTo(403);
            assertThat(second.post("ALTER USER default NOT IDENTIFIED", "password", "p").body())
                    .contains("keeps its password");
        }
    }

    @Test
    void onlyItsUserAndASuperuserKillAStatement() throws Exception {
        run("CREATE USER runner", "CREATE USER bystander");
        for (String killer : List.of("runner", "default")) {
            String id = "by_" + killer;
            String kill = "KILL QUERY WHERE query_id = '" + id + "' SYNC";
            try (Socket _ =
                    server.sendRaw(
                            "GET /?user=runner&query_id="
                                    + id
                                    + "&query=SELECT+sum(number)+FROM+system.numbers HTTP/1.1\r\n\r\n")) {
                while (server.ask("SELECT 1 FROM system.processes WHERE query_id = '" + id + "'")
                        .isEmpty()) {
                    Thread.sleep(10);
                }
                assertThat(as("bystander", kill)).isEmpty();
                assertThat(as(killer, kill)).startsWith("finished");
                assertThat(server.awaitEnd(id)).contains("QUERY_WAS_CANCELLED");
            }
        }
    }
}
