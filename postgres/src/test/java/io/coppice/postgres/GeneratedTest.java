package io.coppice.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.postgres.routine.Routine;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/// Random expressions and queries, judged by a real PostgreSQL. `-Dcoppice.seed` chooses others,
/// and `-Dcoppice.only` the routines whose key has a text.
class GeneratedTest {
    private static final long SEED = Long.getLong("coppice.seed", 1);
    private static final int ROWS = 40;

    @RegisterExtension final SharedServer server = new SharedServer();

    private final Expressions expressions = new Expressions(SEED);
    private final List<Judge.Verdict> verdicts = new ArrayList<>();
    private Judge judge;

    @BeforeEach
    void fill() throws SQLException {
        judge = new Judge(server);
        List<String> types =
                Expressions.SAMPLES.keySet().stream()
                        .flatMap(type -> Stream.of(type, type))
                        .toList();
        judge.prepare(
                IntStream.range(0, types.size())
                        .mapToObj(i -> Expressions.column(types.get(i), i % 2) + " " + types.get(i))
                        .collect(Collectors.joining(", ", "CREATE TABLE t (id int, ", ")")));
        judge.prepare(
                IntStream.range(0, ROWS)
                        .mapToObj(id ->
                                types.stream()
                                        .map(expressions::constant)
                                        .collect(Collectors.joining(", ", "(" + id + ", ", ")")))
                        .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", "")));
        judge.prepare("SET TimeZone = 'Europe/Rome'");
    }

    @AfterEach
    void close() throws SQLException {
        judge.close();
    }

    /// One failing row fails a statement, so most read only a few.
    private String someRows() {
        int first = expressions.below(ROWS);
        return " FROM t WHERE id BETWEEN "
                + first
                + " AND "
                + (first + expressions.any(List.of(0, 0, 3, ROWS)));
    }

    @Test
    void everyRoutineGivesPostgresAnswerOrFailsWithIt() {
        for (Routine routine : Expressions.ROUTINES) {
            for (int round = 0;
                    round < Integer.getInteger("coppice.rounds", 3)
                            && routine.signature()
                                    .key()
                                    .contains(System.getProperty("coppice.only", ""));
                    round++) {
                verdicts.add(judge.compare("SELECT " + expressions.call(routine, 0) + someRows()));
            }
        }
        // With a NULL or a constant among the arguments, the two may skip different faulty work.
        assertAgreement(verdict ->
                verdict.theirs().failed()
                        && (!verdict.theirs().sqlState().startsWith("22")
                                || verdict.sql().contains("NULL")
                                || verdict.ours().rows().equals(List.of(List.of("NaN")))
                                || verdict.ours().rows().stream().allMatch(List.of("∅")::equals)));
    }

    @Test
    void nestedExpressionsGivePostgresAnswer() {
        for (int round = 0; round < 500 * Integer.getInteger("coppice.rounds", 3); round++) {
            verdicts.add(
                    judge.compare(
                            "SELECT " + expressions.value(expressions.anyType(), 3) + someRows()));
        }
        assertAgreement(verdict -> verdict.theirs().failed());
    }

    /// Equal values may be spelled differently, so these queries give only numbers of rows.
    @Test
    void queriesGroupSortAndJoinEveryTypeAsPostgresDoes() {
        for (String type : Expressions.SAMPLES.keySet()) {
            String a = Expressions.column(type, 0);
            String b = Expressions.column(type, 1);
            String order =
                    expressions.any(List.of("", " DESC", " NULLS FIRST", " DESC NULLS LAST"));
            String list =
                    Stream.generate(() -> expressions.constant(type))
                            .limit(3)
                            .collect(Collectors.joining(", "));
            Stream.of(
                            "SELECT id FROM t ORDER BY " + a + order + ", id",
                            "SELECT id FROM t ORDER BY " + a + order + ", id LIMIT 5",
                            "SELECT min(id), count(*), count(DISTINCT "
                                    + b
                                    + ") FROM t GROUP BY "
                                    + a,
                            "SELECT x.id, y.id FROM t x "
                                    + expressions.any(List.of("", "LEFT", "FULL"))
                                    + " JOIN t y ON x."
                                    + a
                                    + " = y."
                                    + b,
                            "SELECT id, rank() OVER (ORDER BY "
                                    + a
                                    + order
                                    + "), count(*) OVER (PARTITION BY "
                                    + b
                                    + ") FROM t",
                            "SELECT id, "
                                    + a
                                    + " IN ("
                                    + list
                                    + "), "
                                    + a
                                    + " IS DISTINCT FROM "
                                    + b
                                    + " FROM t",
                            "SELECT id, "
                                    + a
                                    + " NOT IN (SELECT "
                                    + b
                                    + " FROM t WHERE id < 4), "
                                    + a
                                    + " > ALL (SELECT "
                                    + b
                                    + " FROM t WHERE id < 2) FROM t",
                            "SELECT count(*) FROM (SELECT "
                                    + a
                                    + " FROM t "
                                    + expressions.any(List.of("UNION", "EXCEPT", "INTERSECT ALL"))
                                    + " SELECT "
                                    + b
                                    + " FROM t WHERE id < 9) s",
                            "SELECT id FROM t WHERE "
                                    + a
                                    + " = (SELECT max("
                                    + b
                                    + ") FROM t) OR "
                                    + a
                                    + " < (SELECT min("
                                    + b
                                    + ") FROM t x WHERE x.id % 7 = t.id % 7)",
                            "SELECT id FROM t WHERE "
                                    + expressions.value("bool", 2)
                                    + " OR "
                                    + a
                                    + " BETWEEN "
                                    + expressions.constant(type)
                                    + " AND "
                                    + expressions.constant(type))
                    .forEach(sql -> verdicts.add(judge.compare(sql)));
        }
        assertAgreement(verdict -> verdict.theirs().failed());
    }

    private void assertAgreement(Predicate<Judge.Verdict> excused) {
        assertThat(
                        verdicts.stream()
                                .filter(verdict ->
                                        !verdict.agrees()
                                                && !isSimplifiedAmiss(verdict.sql())
                                                && !verdict.isRefusal()
                                                && !excused.test(verdict))
                                .map(Object::toString)
                                .collect(Collectors.joining()))
                .as("seed %s", SEED)
                .isEmpty();
        List<Judge.Verdict> refused = verdicts.stream().filter(Judge.Verdict::isRefusal).toList();
        assertThat(refused.size())
                .as("refused with seed %s: %s", SEED, refused)
                .isLessThanOrEqualTo(
                        verdicts.size() * Integer.getInteger("coppice.refusals", 2) / 100);
        assertThat(verdicts.stream().filter(verdict -> !verdict.theirs().failed()).count())
                .isGreaterThan(verdicts.size() / 2);
    }

    /// PostgreSQL's planner makes false of `NULL <@ 'empty'`, where its operator gives NULL.
    private static boolean isSimplifiedAmiss(String sql) {
        return sql.matches("(?s).*(<@ '(empty|\\(,\\))'|'(empty|\\(,\\))'::\\w+ @>).*");
    }
}
