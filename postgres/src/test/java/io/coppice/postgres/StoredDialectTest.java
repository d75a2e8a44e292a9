package io.coppice.postgres;

import static io.coppice.postgres.SharedServer.ask;
import static io.coppice.postgres.SharedServer.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.FileAccess;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.parse.Script;
import io.coppice.sql.syntax.Quoting;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/// What one dialect stores means the same when the other reads it.
class StoredDialectTest {
    /// The filter reads the column in PostgreSQL's dialect, and the alias in ClickHouse's.
    private static final String SHIFTED = " AS SELECT x + 10 AS x FROM t WHERE x < 5";

    @RegisterExtension final SharedServer server = new SharedServer();

    private Connection postgres;

    @BeforeEach
    void connect() throws SQLException {
        postgres = server.connect();
        run(postgres, "CREATE TABLE t (x int); INSERT INTO t VALUES (1), (-7)");
    }

    @AfterEach
    void close() throws SQLException {
        postgres.close();
    }

    private String clickHouse(String sql) {
        ByteArrayOutputStream answer = new ByteArrayOutputStream();
        try (EngineSession session = server.engine().newSession(FileAccess.anywhere())) {
            session.use(server.database());
            session.execute(
                    Request.of(Script.of(sql.getBytes(UTF_8)).next()),
                    Client.of(InputStream.nullInputStream(), OutputFormat.named("TSVRaw"), answer));
        }
        return answer.toString(UTF_8).strip();
    }

    private void assertBothRead(String query, String expected) throws SQLException {
        assertThat(clickHouse(query)).isEqualTo(expected);
        assertThat(ask(postgres, query)).containsExactly(expected);
    }

    /// Makes an object again from SHOW CREATE, in each dialect.
    private void assertMadeAgain(String name) throws SQLException {
        String show = "SHOW CREATE TABLE " + name;
        String canonical = clickHouse(show);
        String shownToPostgres = ask(postgres, show).getFirst();
        clickHouse("DROP TABLE " + name);
        clickHouse(canonical);
        assertThat(clickHouse(show)).isEqualTo(canonical);
        clickHouse("DROP TABLE " + name);
        try (var statement = postgres.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(shownToPostgres);
        }
        assertThat(clickHouse(show)).isEqualTo(canonical);
    }

    @Test
    void viewKeepsTheDialectOfItsCreator() throws SQLException {
        run(postgres, "CREATE VIEW p" + SHIFTED);
        clickHouse("CREATE VIEW c" + SHIFTED);
        run(
                postgres,
                "CREATE VIEW both_ AS SELECT * FROM p UNION ALL SELECT * FROM c ORDER BY 1 LIMIT 2");
        assertMadeAgain("p");
        assertMadeAgain("c");
        assertMadeAgain("both_");
        assertBothRead("SELECT count(*) FROM p", "2");
        assertBothRead("SELECT count(*) FROM c", "1");
        assertBothRead("SELECT sum(x) FROM both_", "6");
    }

    @Test
    void materializedViewIsFedInItsOwnDialect() throws SQLException {
        run(postgres, "CREATE MATERIALIZED VIEW m ENGINE = MergeTree ORDER BY tuple()" + SHIFTED);
        assertMadeAgain("m");
        clickHouse("INSERT INTO t SELECT 2");
        assertBothRead("SELECT sum(x) FROM m", "12");
    }

    @Test
    void eachDefaultKeepsItsOwnDialect() throws SQLException {
        run(
                postgres,
                "CREATE TABLE d (id int, n int DEFAULT 1 + 1, s text DEFAULT 'a', p text DEFAULT left(version(), 10))");
        clickHouse("ALTER TABLE d ADD COLUMN c text DEFAULT left(version(), 10)");
        run(postgres, "ALTER TABLE d ADD COLUMN q text DEFAULT left(version(), 10)");
        run(postgres, "ALTER TABLE d RENAME COLUMN p TO r");
        assertThat(clickHouse("SHOW CREATE TABLE d"))
                .contains("DEFAULT inDialect('postgresql', 1 + 1),", "DEFAULT 'a',");
        assertMadeAgain("d");
        run(postgres, "CREATE TABLE e AS d");
        clickHouse("INSERT INTO e (id) SELECT 1");
        run(postgres, "INSERT INTO e (id) VALUES (2)");
        assertBothRead("SELECT count(*) FROM e WHERE r = 'PostgreSQL' AND q = r AND c <> r", "2");
    }

    @Test
    void showsStringsAndNamesAsTheReaderSpellsThem() throws SQLException {
        clickHouse(
                "CREATE TABLE s (`a\\\\b'` String DEFAULT 'it\\'s\\\\0\\01\\n') ENGINE = MergeTree ORDER BY tuple()");
        assertMadeAgain("s");
    }

    @Test
    void backupKeepsTheDialect(@TempDir Path folder) throws SQLException {
        run(postgres, "CREATE VIEW p" + SHIFTED);
        String place = "File(" + Quoting.string(folder.resolve("backup").toString()) + ")";
        clickHouse("BACKUP DATABASE " + server.database() + " TO " + place);
        clickHouse("RESTORE DATABASE " + server.database() + " AS restored_views FROM " + place);
        assertBothRead("SELECT count(*) FROM restored_views.p", "2");
    }

    @Test
    void refusesAnUnknownDialect() {
        assertThatThrownBy(() -> clickHouse("CREATE VIEW v DIALECT oracle AS SELECT 1"))
                .hasMessageContaining("oracle");
    }
}
