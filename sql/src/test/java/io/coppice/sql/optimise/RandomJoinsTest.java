package io.coppice.sql.optimise;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.FakeEnvironment;
import io.coppice.sql.parse.Parser;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RandomJoinsTest {
    private static final List<String> COLUMNS =
            List.of("t.id", "t.n", "u.id", "u.big", "w.k", "w.size");

    private final Random random = new Random(20_240_229);

    @Test
    void optimisedPlansGiveTheSameRows() {
        int withRows = 0;
        for (int i = 0; i < 500; i++) {
            String sql = query();
            Binder binder = new Binder(new FakeEnvironment());
            List<String> expected = RowInterpreter.answer(binder.bind(Parser.query(sql)).plan());

            assertThat(RowInterpreter.answer(binder.plan(Parser.query(sql)).plan()))
                    .as(sql)
                    .isEqualTo(expected);
            withRows += expected.isEmpty() ? 0 : 1;
        }
        assertThat(withRows).isGreaterThan(150);
    }

    private String query() {
        return "SELECT "
                + pick("", "DISTINCT ")
                + "t.n, u.id, w.size FROM "
                + pick("t", "(SELECT n, id FROM t) t", "(SELECT DISTINCT n, id + 1 AS id FROM t) t")
                + join("u", 4)
                + join("w", 6)
                + " WHERE "
                + condition(6)
                + " SETTINGS join_use_nulls = "
                + pick("0", "1", "1");
    }

    private String join(String table, int visible) {
        String kind = pick("INNER", "INNER", "LEFT", "RIGHT", "FULL", "CROSS");
        String key = column(visible - 2) + " = " + COLUMNS.get(visible - 1 - random.nextInt(2));
        return " "
                + kind
                + " JOIN "
                + table
                + (kind.equals("CROSS")
                        ? ""
                        : " ON "
                                + pick(
                                        key,
                                        key + " AND " + condition(visible),
                                        condition(visible)));
    }

    private String condition(int visible) {
        String column = column(visible);
        return switch (random.nextInt(9)) {
            case 0, 1 ->
                    "(" + condition(visible) + pick(" AND ", " OR ") + condition(visible) + ")";
            case 2 -> column + pick(" IS NULL", " IS NOT NULL", " NOT IN (0, 7)");
            case 3 -> "coalesce(" + column + ", 1) = 1";
            case 4 -> "(" + column + " != 0 AND intDiv(2, " + column + ") > 1)";
            case 5, 6 -> column + pick(" = ", " < ") + column(visible);
            default -> column + pick(" = ", " != ", " >= ") + random.nextInt(3);
        };
    }

    private String column(int visible) {
        return COLUMNS.get(random.nextInt(visible));
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
