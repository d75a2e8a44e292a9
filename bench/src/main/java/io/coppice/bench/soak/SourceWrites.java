package io.coppice.bench.soak;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/// Changes the rows and the columns of a captured table, and remembers some moments of its past.
final class SourceWrites implements Work {
    private static final int KEPT_MOMENTS = 200;

    final Model model = new Model("shop", "items", 5000);
    private final List<Moment> moments = new CopyOnWriteArrayList<>();
    private final Connection source;
    private boolean hasNote;

    /// What the table held at a time of the source's clock.
    record Moment(String time, String totals) {
        void check(Server server, String table) {
            String sql =
                    "SELECT "
                            + Rows.TOTALS
                            + " FROM "
                            + table
                            + " FOR SYSTEM_TIME AS OF toDateTime64('"
                            + time
                            + "', 6, 'UTC')";
            String answer = server.ask(sql);
            if (!answer.equals(totals)) {
                throw new AssertionError(
                        sql + "\ngave " + answer + ", and the model has " + totals);
            }
        }
    }

    SourceWrites(Server server, Connection source, String url) throws SQLException {
        this.source = source;
        run("CREATE TABLE items (id int PRIMARY KEY, v bigint NOT NULL)");
        server.ask("CREATE CAPTURE shop FROM '" + url + "'");
        sync(server);
        moments.add(now());
    }

    void sync(Server server) {
        server.ask("SYSTEM SYNC CAPTURE " + model.database);
    }

    Moment anyMoment(RandomGenerator random) {
        return moments.get(random.nextInt(moments.size()));
    }

    @Override
    public void step(RandomGenerator random) throws SQLException {
        int count = random.nextInt(1, random.nextInt(10) == 0 ? model.ids / 2 : 20);
        int from = random.nextInt(model.ids - count);
        int to = from + count;
        int value = random.nextInt(1, 1000);
        String range = " WHERE id >= " + from + " AND id < " + to;
        String upsert =
                "INSERT INTO items (id, v) SELECT generate_series(%s, %s), %s ON CONFLICT (id) DO UPDATE SET v = excluded.v"
                        .formatted(from, to - 1, value);
        int kind = random.nextInt(100);
        if (kind == 0) {
            write("TRUNCATE items", rows -> rows.delete(0, model.ids));
        } else if (kind < 4) {
            run(
                    hasNote
                            ? "ALTER TABLE items DROP note"
                            : "ALTER TABLE items ADD note text DEFAULT 'none'");
            hasNote = !hasNote;
        } else if (kind < 8) {
            run("BEGIN; " + upsert + "; ROLLBACK");
        } else if (kind < 25) {
            write("DELETE FROM items" + range, rows -> rows.delete(from, to));
        } else if (kind < 55) {
            write("UPDATE items SET v = v + " + value + range, rows -> rows.add(from, to, value));
        } else {
            write(
                    upsert,
                    rows -> {
                        for (int id = from; id < to; id++) {
                            rows.replace(id, value);
                        }
                    });
        }
        if (moments.size() < KEPT_MOMENTS) {
            moments.add(now());
        } else {
            moments.set(random.nextInt(KEPT_MOMENTS), now());
        }
    }

    private void write(String sql, Consumer<Rows> change) throws SQLException {
        Rows _ = model.propose(change);
        run(sql);
        model.confirm();
    }

    private void run(String sql) throws SQLException {
        try (Statement statement = source.createStatement()) {
            statement.execute(sql);
        }
    }

    private Moment now() throws SQLException {
        try (Statement statement = source.createStatement();
                ResultSet clock =
                        statement.executeQuery(
                                "SELECT (clock_timestamp() AT TIME ZONE 'UTC')::text")) {
            clock.next();
            return new Moment(clock.getString(1), model.certain().rows.totals(_ -> true));
        }
    }

    @Override
    public double beats() {
        return 0.5;
    }
}
