package io.coppice.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.engine.session.Engine;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.FileAccess;
import io.coppice.formats.output.OutputFormat;
import io.coppice.postgres.dialect.PostgresDialect;
import io.coppice.sql.parse.Script;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// A change that reads rows needs the right to read them.
class ChangeRightsTest {
    @Test
    void aChangeReadsAndWritesOnlyWhatItsUserMay(@TempDir Path folder) {
        try (Engine engine = Engine.open(folder);
                EngineSession owner = engine.newSession(FileAccess.anywhere())) {
            run(owner, "CREATE USER ann");
            for (String name : List.of("reads", "writes", "owns")) {
                run(owner, "CREATE DATABASE " + name + "; CREATE TABLE " + name + ".t (x int)");
            }
            run(
                    owner,
                    "GRANT READ ON reads.* TO ann; GRANT WRITE ON writes.* TO ann; GRANT READ, WRITE ON owns.* TO ann; INSERT INTO reads.t VALUES (7)");
            try (EngineSession ann =
                    engine.newSession(engine.users().find("ann"), FileAccess.anywhere())) {
                for (String sql :
                        List.of(
                                "INSERT INTO writes.t VALUES (1) RETURNING x",
                                "DELETE FROM writes.t RETURNING x",
                                "DELETE FROM reads.t RETURNING x",
                                "MERGE INTO reads.t USING owns.t s ON true WHEN MATCHED THEN DELETE",
                                "MERGE INTO owns.t USING writes.t s ON true WHEN MATCHED THEN DELETE",
                                "UPDATE owns.t SET x = s.x FROM writes.t s",
                                "INSERT INTO owns.t VALUES ((SELECT x FROM writes.t))",
                                "INSERT INTO owns.t VALUES (1) RETURNING (SELECT x FROM writes.t)")) {
                    assertThatThrownBy(() -> run(ann, sql))
                            .as(sql)
                            .hasMessageContaining("lacks the right");
                }
                assertThat(
                                run(
                                        ann,
                                        "INSERT INTO writes.t VALUES (1); MERGE INTO owns.t USING reads.t s ON false WHEN NOT MATCHED THEN INSERT VALUES (s.x) RETURNING t.x"))
                        .isEqualTo("7\n");
            }
        }
    }

    @Test
    void rolesColumnsAndPoliciesHoldInThisDialect(@TempDir Path folder) {
        try (Engine engine = Engine.open(folder);
                EngineSession owner = engine.newSession(FileAccess.anywhere())) {
            run(
                    owner,
                    "CREATE TABLE t (id int PRIMARY KEY, pay int); INSERT INTO t VALUES (1, 10), (2, 20), (3, 30); CREATE ROLE staff NOLOGIN; CREATE ROLE ann LOGIN; GRANT staff TO ann; GRANT SELECT (id), INSERT ON TABLE public.t TO staff; CREATE ROW POLICY p ON t USING (id / 2 = 1) TO staff");
            try (EngineSession ann =
                    engine.newSession(engine.users().find("ann"), FileAccess.anywhere())) {
                assertThat(run(ann, "SELECT id FROM t ORDER BY id")).isEqualTo("2\n3\n");
                for (String sql :
                        List.of(
                                "SELECT t FROM t",
                                "SELECT id FROM t WHERE EXISTS (SELECT FROM t o WHERE o.pay = t.id)")) {
                    assertThatThrownBy(() -> run(ann, sql))
                            .as(sql)
                            .hasMessageContaining("lacks the right");
                }
                assertThatThrownBy(() -> run(ann, "INSERT INTO t VALUES (1, 0)"))
                        .hasMessageContaining("row policy");
            }
        }
    }

    private static String run(EngineSession session, String sql) {
        session.setDialect(PostgresDialect.POSTGRESQL);
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        for (Script script = Script.of(sql.getBytes(UTF_8)); script.hasNext(); ) {
            session.execute(
                    Request.of(script.in(PostgresDialect.POSTGRESQL).next()),
                    Client.of(InputStream.nullInputStream(), OutputFormat.TAB_SEPARATED, result));
        }
        return result.toString(UTF_8);
    }
}
