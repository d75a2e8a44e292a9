package io.coppice.bench.soak;

import java.util.function.IntPredicate;
import java.util.random.RandomGenerator;

/// Reads a table while it is written: by its key, by a text that has the server build indexes, and
/// through an aggregation that spills.
record Queries(Server server, Model model) implements Work {
    @Override
    public void step(RandomGenerator random) {
        int from = random.nextInt(model.ids);
        int to = from + random.nextInt(model.ids / 4);
        String table = model.name();
        switch (random.nextInt(8)) {
            case 0 ->
                    check(
                            "SELECT coalesce(sum(n), 0), coalesce(sum(total), 0), coalesce(sum(total * id), 0) FROM (SELECT id, s, count() AS n, sum(v) AS total FROM "
                                    + table
                                    + " GROUP BY id, s) SETTINGS max_bytes_before_external_group_by = 1000000",
                            _ -> true);
            case 1 -> filter("s = concat('row ', toString(id))", _ -> true);
            case 2, 3 -> filter("s = 'row " + from + "'", id -> id == from);
            case 4 -> filter("hasToken(s, '" + from + "')", id -> id == from);
            default -> filter("id BETWEEN " + from + " AND " + to, id -> id >= from && id <= to);
        }
    }

    private void filter(String condition, IntPredicate chosen) {
        check("SELECT " + Rows.TOTALS + " FROM " + model.name() + " WHERE " + condition, chosen);
    }

    private void check(String sql, IntPredicate chosen) {
        Model.State before = model.certain();
        before.check(sql, server.ask(sql), chosen);
    }
}
