package io.coppice.postgres;

import static io.coppice.postgres.SharedServer.ask;
import static io.coppice.postgres.SharedServer.run;
import static io.coppice.postgres.SharedServer.stateOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.session.Engine;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.FileAccess;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.parse.Script;
import io.coppice.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/// What a session chooses and owns: its dialect, and its temporary tables.
class SessionsTest {
    @RegisterExtension final SharedServer server = new SharedServer();
    @TempDir Path folder;

    @Test
    void clickHousesDialectKeepsPostgresQuotes() throws SQLException {
        try (Connection connection = server.connect("preferQueryMode=simple")) {
            assertThat(ask(connection, "SELECT 7 / 2")).containsExactly("3");
            run(
                    connection,
                    "SET dialect = 'clickhouse'; CREATE TABLE Hits (UserID UInt8) ENGINE = Memory");
            assertThat(
                            ask(
                                    connection,
                                    "SELECT 7 / 2, length('é'), 'a\\' || ?, 'ab' ~ 'a', 1 = ANY (ARRAY[1]), toDate('2024-01-31') + INTERVAL '1' DAY",
                                    "b\\'"))
                    .containsExactly("3.5|2|a\\b\\'|t|t|2024-02-01");
            assertThat(ask(connection, "SHOW TABLES")).containsExactly("Hits");
            assertThat(stateOf(connection, "SELECT 1 SETTINGS dialect = 'postgresql'"))
                    .isEqualTo("22023");
            run(connection, "RESET dialect");
            assertThat(ask(connection, "SHOW dialect")).containsExactly("postgresql");
        }
    }

    @Test
    void userHasADefaultDialect() throws SQLException {
        String user = "u" + server.database();
        try (Engine engine = Engine.open(folder);
                EngineSession owner = engine.newSession(FileAccess.anywhere())) {
            assertThat(
                            rows(
                                    owner,
                                    "CREATE USER "
                                            + user
                                            + " SETTINGS dialect = 'postgresql', max_threads = 1"))
                    .isEmpty();
        }
        try (Engine engine = Engine.open(folder);
                EngineSession session =
                        engine.newSession(engine.users().find(user), FileAccess.anywhere())) {
            assertThat(
                            rows(
                                    session,
                                    "SELECT 7 / 2, 'a\\'; SELECT $$;$$; SET dialect = 'clickhouse'; SELECT 7 / 2"))
                    .containsExactly("3|a\\\\", ";", "3.5");
        }
    }

    @Test
    void clickHousesDialectSortsByACollationToo() {
        try (Engine engine = Engine.open(folder);
                EngineSession session = engine.newBriefSession(FileAccess.anywhere())) {
            assertThat(
                            rows(
                                    session,
                                    "SELECT arrayJoin(['b', 'A', 'ä', 'Z', 'a']) s ORDER BY s DESC COLLATE 'de'"))
                    .containsExactly("Z", "b", "ä", "A", "a");
            assertThat(
                            rows(
                                    session,
                                    "SELECT s.2 FROM (SELECT arrayJoin([('b', 1), ('A', 2), ('a', 0)]) s) ORDER BY s COLLATE 'en'"))
                    .containsExactly("0", "2", "1");
        }
    }

    @Test
    void temporaryTablesAreOneSessionsAndEndWithItOrWithTheProcess() {
        try (Engine engine = Engine.open(folder);
                EngineSession other = engine.newSession(FileAccess.anywhere())) {
            String create =
                    "CREATE TABLE pg_temp.t (x int); INSERT INTO t VALUES (1); SELECT x FROM t";
            try (EngineSession own = engine.newSession(FileAccess.anywhere())) {
                assertThat(rows(own, create)).containsExactly("1");
                assertThatThrownBy(() -> rows(own, "CREATE VIEW v AS SELECT * FROM t"))
                        .hasMessageContaining("temporary");
                assertThatThrownBy(() -> rows(other, "SELECT * FROM t"))
                        .hasMessageContaining("does not exist");
                assertThat(rows(other, "SELECT count() FROM system.tables WHERE name = 't'"))
                        .containsExactly("0");
            }
            assertThat(engine.services().store().peek().tables()).isEmpty();
            assertThat(rows(engine.newSession(FileAccess.anywhere()), create)).containsExactly("1");
        }
        try (Engine engine = Engine.open(folder)) {
            assertThat(engine.services().store().peek().databases()).containsExactly("default");
        }
    }

    @Test
    void publicNeedsTheRightsOfTheDatabaseThatItStandsFor() {
        try (Engine engine = Engine.open(folder);
                EngineSession owner = engine.newSession(FileAccess.anywhere())) {
            assertThat(
                            rows(
                                    owner,
                                    "CREATE TABLE t (x int); CREATE USER ann; GRANT ADMIN ON public.* TO ann; SELECT count() FROM public.t"))
                    .containsExactly("0");
            EngineSession ann =
                    engine.newSession(engine.users().find("ann"), FileAccess.anywhere());
            for (String sql :
                    List.of(
                            "SELECT * FROM public.t",
                            "INSERT INTO public.t SELECT 1",
                            "DROP TABLE public.t",
                            "CREATE TABLE public.u (x int)",
                            "CREATE TABLE pg_temp.u (x int)")) {
                assertThatThrownBy(() -> rows(ann, sql))
                        .as(sql)
                        .hasMessageContaining("lacks the right");
            }
        }
    }

    private static List<String> rows(EngineSession session, String sql) {
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        byte[] text = sql.getBytes(UTF_8);
        for (Script script = Script.of(text); script.hasNext(); ) {
            Script.Entry entry = script.in(session.settings().dialect()).next();
            Outcome _ =
                    session.execute(
                            Request.of(entry),
                            Client.of(
                                    new ByteArrayInputStream(
                                            text,
                                            entry.dataStart(),
                                            entry.dataEnd() - entry.dataStart()),
                                    OutputFormat.TAB_SEPARATED,
                                    result));
        }
        return TestDatabase.rowsOf(result.toByteArray());
    }
}
