package io.coppice.engine.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.FileAccess;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.parse.Script;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// What definitions hold beside their stored columns must outlive a restart, a backup and a change
/// of name.
class DefinitionsSurviveTest {
    private static final String DEFINITIONS =
            """
            CREATE DATABASE shop; USE shop;
            CREATE FUNCTION doubled AS x -> x * 2;
            CREATE SETTINGS PROFILE brief SETTINGS limit = 1;
            CREATE TABLE t (id UInt8, raw String EPHEMERAL, twice ALIAS doubled(id), size UInt64 MATERIALIZED length(raw), CONSTRAINT c CHECK id < 9) ENGINE = MergeTree ORDER BY id SAMPLE BY id;
            CREATE TABLE front (id UInt8) ENGINE = Buffer(shop, t, 1, 1, 1, 1, 1, 1, 1);
            CREATE TABLE everything (id UInt8) ENGINE = Merge(shop, '^t$');
            CREATE TABLE aside ENGINE = Set AS SELECT 7 AS n; DETACH TABLE aside;
            CREATE DICTIONARY sizes (id UInt64, size UInt64) PRIMARY KEY id SOURCE(CLICKHOUSE(DB 'shop' TABLE 't')) LAYOUT(HASHED());
            CREATE MATERIALIZED VIEW total REFRESH AFTER 1 HOUR ENGINE = Memory AS SELECT count() AS n FROM t;
            INSERT INTO t (id, raw) VALUES (1, 'abc');
            BACKUP DATABASE shop TO File('b');
            """;

    private static String run(Engine engine, String script) {
        byte[] text = script.getBytes(StandardCharsets.UTF_8);
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        try (EngineSession session = engine.newSession(FileAccess.anywhere())) {
            Script statements = Script.of(text);
            while (statements.hasNext()) {
                Script.Entry entry = statements.next();
                result.reset();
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
        }
        return result.toString(StandardCharsets.UTF_8).strip();
    }

    @Test
    void aRestoredCopyAndARenamedDatabaseUseTheirOwnTables(@TempDir Path directory) {
        try (Engine engine = Engine.open(directory)) {
            run(engine, DEFINITIONS);
        }
        try (Engine engine = Engine.open(directory)) {
            run(
                    engine,
                    "RESTORE DATABASE shop AS copy FROM File('b'); RENAME DATABASE shop TO moved");
            for (String database : List.of("copy", "moved")) {
                assertThat(
                                run(
                                        engine,
                                        "USE "
                                                + database
                                                + "; INSERT INTO front VALUES (2); ATTACH TABLE aside; SYSTEM REFRESH VIEW total;"
                                                + " SELECT twice, dictGet(sizes, 'size', id), (SELECT count() FROM everything), (SELECT n FROM total), 7 IN aside FROM t SAMPLE 0.5 ORDER BY id SETTINGS profile = 'brief'"))
                        .isEqualTo("2\t3\t2\t2\t1");
            }
        }
    }

    @Test
    void aViewRunsWhenItIsDue(@TempDir Path directory) {
        try (Engine engine = Engine.open(directory);
                Timetable timetable =
                        new Timetable(
                                engine.services().store(),
                                () -> engine.newBriefSession(FileAccess.anywhere()))) {
            run(
                    engine,
                    DEFINITIONS
                            + "CREATE TABLE notes (at DateTime, note String TTL at) ORDER BY at; INSERT INTO notes VALUES ('2001-01-01 00:00:00', 'old')");
            String query = "SELECT n, (SELECT length(note) FROM shop.notes) FROM shop.total";
            timetable.runDue(Instant.now());
            assertThat(run(engine, query)).isEqualTo("0\t3");
            timetable.runDue(Instant.now().plus(Duration.ofHours(2)));
            assertThat(run(engine, query)).isEqualTo("1\t0");
        }
    }
}
