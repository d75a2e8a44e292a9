package io.coppice.engine.advise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdviseTableTest {
    private static final String LOOK_UP = "SELECT sum(n) FROM t WHERE advise = 7";

    @TempDir Path directory;
    private Workbench bench;

    @BeforeEach
    void open() {
        bench = new Workbench(directory);
        bench.run(
                "CREATE TABLE t ORDER BY n SETTINGS index_granularity = 64 AS SELECT number AS n, intHash64(number) % 500 AS advise FROM numbers(2048)");
    }

    @AfterEach
    void close() {
        bench.close();
    }

    private static List<String> top(Workbench.Answer answer) {
        return List.of(answer.lines().getFirst().split("\t", -1));
    }

    @Test
    void goesByTheLoggedQueries() {
        assertThat(top(bench.run("ADVISE TABLE t"))).startsWith("1", "none", "");
        long before = bench.run(LOOK_UP).rowsRead();
        List<String> top = top(bench.run("ADVISE TABLE t"));
        assertThat(top)
                .startsWith("1", "key", "ALTER TABLE default.t CLUSTER BY (advise), RECLUSTER");
        bench.run(top.get(2));
        assertThat(top.subList(4, 7))
                .containsExactly(
                        Long.toString(before), Long.toString(bench.run(LOOK_UP).rowsRead()), "[]");
        assertThat(top(bench.run("ADVISE TABLE t"))).startsWith("1", "good", "");
    }

    @Test
    void goesByTheNamedQueryAloneWithTheKeysOfItsJoin() {
        bench.run(LOOK_UP);
        assertThat(top(bench.run("ADVISE TABLE t FOR 'SELECT sum(advise) FROM t WHERE n < 50'")))
                .startsWith("1", "good");
        assertThat(
                        top(bench.run(
                                        "ADVISE TABLE t FOR 'SELECT sum(n) FROM t JOIN numbers(3) AS few ON advise = few.number + 200'"))
                                .get(2))
                .contains("CLUSTER BY (advise)");
    }

    @Test
    void refusesWhatIsNoQueryOfTheTable() {
        assertThatThrownBy(() -> bench.run("ADVISE TABLE t FOR 'DROP TABLE t'"))
                .hasMessageContaining("In the query after FOR");
        assertThatThrownBy(() -> bench.run("ADVISE TABLE t FOR 'SELECT 1'"))
                .hasMessageContaining("does not read default.t");
        assertThatThrownBy(() -> bench.run("ADVISE TABLE missing")).hasMessageContaining("missing");
    }

    @Test
    void needsTheRightToReadAndSeesOnlyTheUsersOwnQueries() {
        bench.run(LOOK_UP);
        bench.run("CREATE USER ann");
        bench.run("GRANT INSERT ON default.* TO ann");
        assertThatThrownBy(() -> bench.runAs("ann", "ADVISE TABLE t"))
                .isInstanceOfSatisfying(
                        CoppiceException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(ErrorCode.ACCESS_DENIED));
        bench.run("GRANT SELECT ON default.* TO ann");
        assertThat(top(bench.runAs("ann", "ADVISE TABLE t"))).startsWith("1", "none");
        bench.runAs("ann", LOOK_UP);
        assertThat(top(bench.runAs("ann", "ADVISE TABLE t"))).startsWith("1", "key");
    }
}
