package io.coppice.postgres;

import static io.coppice.postgres.SharedServer.ask;
import static io.coppice.postgres.SharedServer.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/// A view gives what its query gives, also when it is made again from SHOW CREATE.
class StoredQueriesTest {
    @RegisterExtension final SharedServer server = new SharedServer();

    @Test
    void aViewsTextMeansWhatWasWritten() throws SQLException {
        try (Connection postgres = server.connect()) {
            run(
                    postgres,
                    "CREATE TABLE t (x int, \"X\" int); INSERT INTO t VALUES (1, 5), (2, 6), (NULL, 7)");
            for (String query :
                    List.of(
                            "SELECT \"X\" FROM t ORDER BY x DESC NULLS LAST LIMIT 1",
                            "SELECT \"X\" FROM t ORDER BY x DESC LIMIT 1",
                            "SELECT count(*) FROM (SELECT x FROM t UNION ALL (SELECT x FROM t LIMIT 1)) u",
                            "SELECT (false = false) IN (true, false) AS a, (1 = 2) BETWEEN false AND (1 = 1)",
                            "SELECT date_part('second', timestamp '2024-01-01 00:00:01.5'), 'a' COLLATE \"C\" < 'B'",
                            "SELECT count(*) FROM t a, t b RIGHT JOIN (VALUES (9)) v (k) ON b.x = k",
                            "SELECT sum(x) OVER (ORDER BY x ROWS 2 PRECEDING EXCLUDE CURRENT ROW) FROM t ORDER BY 1")) {
                List<String> expected = ask(postgres, query);
                run(postgres, "CREATE VIEW v AS " + query);
                assertThat(ask(postgres, "TABLE v")).as(query).isEqualTo(expected);
                String shown = ask(postgres, "SHOW CREATE VIEW v").getFirst();
                run(postgres, "DROP VIEW v; " + shown);
                assertThat(ask(postgres, "TABLE v")).as(shown).isEqualTo(expected);
                run(postgres, "DROP VIEW v");
            }
        }
    }
}
