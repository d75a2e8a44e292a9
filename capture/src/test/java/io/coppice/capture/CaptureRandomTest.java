package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.error.CoppiceException;
import io.coppice.testing.Postgres;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Runs the same random statements on a captured database and on a plain one. Each must end alike
/// on both, and the capture must give every past state that it gives at all as it was.
/// `-Dcoppice.seed` and `-Dcoppice.rounds` choose others, and more.
class CaptureRandomTest extends CaptureFixture {
    private static final String TABLES =
            "FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition";

    private record Moment(String time, String oid, List<String> rows) {}

    private final List<String> played = new ArrayList<>();

    @ParameterizedTest
    @CsvSource({
        "14, true, test_decoding, 0",
        "14, false, test_decoding, 1",
        "18, true, test_decoding, 2",
        "18, false, test_decoding, 3",
        "14, true, pgoutput, 4"
    })
    void whatWorksWithoutACaptureWorksWithOne(
            String version, boolean superuser, String plugin, int offset) {
        long seed = 5 * Long.getLong("coppice.seed", 1) + offset;
        RandomStatements statements = new RandomStatements(seed);
        Random pauses = new Random(seed);
        use(Postgres.shared(version).newDatabase());
        String url = ordinaryRole();
        List<Moment> moments = new ArrayList<>();
        try (Postgres.Database plain = Postgres.shared(version).newDatabase()) {
            for (Postgres.Database database : List.of(source, plain)) {
                database.run(
                        "RESET ROLE",
                        "ALTER DATABASE " + database.name + " OWNER TO owner_of_" + source.name,
                        "ALTER SCHEMA public OWNER TO owner_of_" + source.name,
                        "SET ROLE owner_of_" + source.name);
            }
            IntStream.range(0, 4).forEach(table -> play(statements.create(table), plain));
            coppice.capture(superuser ? source.url() : url, "SETTINGS plugin = '" + plugin + "'");
            for (int round = 0; round < Integer.getInteger("coppice.rounds", 250); round++) {
                String statement = statements.next();
                if (play(statement, plain)) {
                    String time = now();
                    source.rows("SELECT oid " + TABLES)
                            .forEach(oid ->
                                    moments.add(new Moment(time, oid, contents(oid, superuser))));
                }
                // Polling does not see a partition or a child that comes and goes between two
                // polls.
                if (pauses.nextInt(12) == 0
                        || (!superuser && statement.matches(".*(INHERIT|PARTITION).*"))) {
                    assertEqualNow();
                }
            }
        }
        assertEqualNow();
        assertPastIsTrue(moments, superuser);
    }

    /// Returns whether it succeeded.
    private boolean play(String statement, Postgres.Database plain) {
        played.add(statement);
        String expected = outcome(statement, plain);
        assertThat(outcome(statement, source)).as("%s", played).isEqualTo(expected);
        if (!expected.isEmpty()) {
            played.removeLast();
        }
        return expected.isEmpty();
    }

    private static String outcome(String statement, Postgres.Database database) {
        try {
            database.run(statement);
            return "";
        } catch (IllegalStateException refusal) {
            return ((SQLException) refusal.getCause()).getSQLState();
        }
    }

    /// @param all whether with all columns. Polling does not know just when one came or went.
    private List<String> contents(String oid, boolean all) {
        return source.rows(
                source.value(
                        "SELECT format('SELECT %s FROM %s', string_agg(attname, ', ' ORDER BY attnum), attrelid::regclass) FROM pg_attribute WHERE attrelid = "
                                + oid
                                + " AND attnum > 0 AND NOT attisdropped "
                                + (all ? "" : " AND attname IN ('id', 'v')")
                                + " GROUP BY attrelid"));
    }

    private Map<String, String> namesByOid() {
        return source.rows("SELECT oid, relname " + TABLES).stream()
                .map(row -> row.split("\\|", -1))
                .collect(Collectors.toMap(row -> row[0], row -> row[1]));
    }

    private void assertEqualNow() {
        coppice.sync();
        played.add("sync " + now());
        namesByOid()
                .forEach((oid, name) -> {
                    boolean logged =
                            source.value(
                                            "WITH RECURSIVE below(oid) AS (SELECT "
                                                    + oid
                                                    + "::oid UNION SELECT inhrelid FROM pg_inherits JOIN below ON inhparent = oid)"
                                                    + " SELECT bool_and(relpersistence = 'p' OR relkind = 'p') FROM pg_class JOIN below USING (oid)")
                                    .equals("t");
                    if (logged) {
                        assertThat(coppice.rows("SELECT * FROM shop." + name))
                                .as("%s after %s", name, played)
                                .containsExactlyInAnyOrderElementsOf(contents(oid, true));
                    } else if (!coppice.rows(
                                    "SELECT name FROM system.capture_tables WHERE state = 'dropped'")
                            .contains(name)) {
                        coppice.assertRefuses("SELECT * FROM shop." + name, name);
                    }
                });
    }

    private void assertPastIsTrue(List<Moment> moments, boolean all) {
        Map<String, String> names = namesByOid();
        coppice.beginSessionsWith("SET dialect = 'postgresql'");
        List<String> followed =
                coppice.rows("SELECT name FROM system.capture_tables WHERE state = 'streaming'");
        int known = 0;
        for (Moment moment : moments) {
            String name = names.get(moment.oid);
            try {
                if (followed.contains(name)) {
                    assertThat(
                                    coppice.rows(
                                            "SELECT "
                                                    + (all ? "*" : "id, v")
                                                    + " FROM shop."
                                                    + name
                                                    + " FOR SYSTEM_TIME AS OF "
                                                    + moment.time))
                            .as("%s at %s after %s", name, moment.time, played)
                            .containsExactlyInAnyOrderElementsOf(moment.rows);
                    known++;
                }
            } catch (CoppiceException unknown) {
                // The expression of a generated column that lived only for a moment may never have
                // been read.
                assertThat(unknown)
                        .hasMessageFindingMatch("is not known at|has not read its expression");
            }
        }
        assertThat(known).as("past states that are known").isPositive();
    }
}
