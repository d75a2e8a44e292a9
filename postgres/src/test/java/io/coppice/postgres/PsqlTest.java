package io.coppice.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PsqlTest {
    @RegisterExtension final SharedServer server = new SharedServer();

    private String psql(String script) throws IOException, InterruptedException {
        Process psql =
                new ProcessBuilder(
                                Path.of("..", "tools", "postgresql").toAbsolutePath().toString(),
                                "run",
                                "psql",
                                "-XAt",
                                "-v",
                                "ON_ERROR_STOP=1",
                                "-h",
                                "127.0.0.1",
                                "-p",
                                "" + server.port(),
                                server.database())
                        .redirectErrorStream(true)
                        .start();
        try (OutputStream input = psql.getOutputStream()) {
            input.write(script.getBytes(UTF_8));
        }
        String output = new String(psql.getInputStream().readAllBytes(), UTF_8);
        assertThat(psql.waitFor()).as(output).isZero();
        return output.replace(server.database() + "|", "DB|");
    }

    @Test
    void listsAndDescribesTables() throws Exception {
        assertThat(
                        psql("""
                        CREATE TABLE t (a int PRIMARY KEY, b numeric(9, 2) DEFAULT 1);
                        CREATE VIEW v AS SELECT b FROM t;
                        \\l
                        \\dt
                        \\t off
                        \\pset format aligned
                        \\d+ t
                        \\d t
                        \\d+ v
                        """)
                                .replaceAll(" +", " "))
                .containsSubsequence(
                        "DB|default|UTF8",
                        "public|t|table|default",
                        "a | integer | | not null |",
                        "b | numeric(9,2) | | | 1",
                        "\"t_pkey\" PRIMARY KEY, coppice (a)",
                        "SELECT b FROM t");
    }

    @Test
    void runsTheEventTimeExamples() throws Exception {
        assertThat(
                        psql(
                                """
                                BEGIN;
                                CREATE TABLE t (a int NOT NULL, b timestamptz NOT NULL);
                                CALL set_table_property('t', 'event_time_column', 'a,b');
                                COMMIT;
                                INSERT INTO t VALUES (1,'2022-09-05 10:23:54+08'), (2,'2022-09-05 10:24:54+08');
                                COPY t FROM STDIN;
                                3\t2022-09-05 10:25:54+08
                                \\.
                                SET TIME ZONE 'Asia/Shanghai';
                                SELECT * FROM t WHERE a = 3 and b > '2022-09-05 10:24:54+08';
                                EXPLAIN SELECT * FROM t WHERE a > 2 and b > '2022-09-05 10:24:54+08';
                                """))
                .containsSubsequence(
                        "BEGIN",
                        "CREATE TABLE",
                        "CALL",
                        "COMMIT",
                        "INSERT 0 2",
                        "COPY 1",
                        "3|2022-09-05 10:25:54+08",
                        "Segment Filter");
    }
}
