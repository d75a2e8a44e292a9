package io.coppice.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/// What self-tuning costs a steady load of inserts into `logs`. After the first tenth of the rows,
/// each query is asked three times. The rest is timed, while the server indexes each new part.
final class TuningCost {
    private static final int ROUNDS = 3;
    private static final int ASKED = 3;
    private static final long BATCH_ROWS = 100_000;

    private TuningCost() {}

    static boolean run(Setup setup) throws IOException {
        QuerySuite logs = QuerySuite.named("logs");
        List<String> script = logs.loadStatements(0, "");
        long rows = setup.scaled(logs.fullRows());
        List<Double> off = new ArrayList<>();
        List<Double> on = new ArrayList<>();
        double built = 0;
        try (EngineProcess server = setup.selfTuning("tuning")) {
            // The first round warms the server up.
            for (int round = 1; round <= 2 * ROUNDS + 1; round++) {
                server.ask("DROP TABLE IF EXISTS logs SYNC");
                server.ask(script.getFirst() + " SETTINGS self_tuning = " + round % 2);
                double _ = insert(server, script.get(1), 0, rows / 10);
                for (int run = 0; run < ASKED; run++) {
                    for (String query : logs.queries().values()) {
                        server.ask(query);
                    }
                }
                double millis = insert(server, script.get(1), rows / 10, rows);
                built = server.number("SELECT sum(bytes) / 1e6 FROM system.self_tuning");
                if (round > 1) {
                    (round % 2 == 0 ? off : on).add(millis);
                }
            }
        }
        Figures.header(
                "inserts without self-tuning, ms", "with it, ms", "ratio", "MB built by the end");
        Figures.row(
                Figures.median(off),
                Figures.median(on),
                Figures.median(on) / Figures.median(off),
                built);
        return true;
    }

    /// Gives the milliseconds that these rows took.
    private static double insert(EngineProcess server, String statement, long from, long to)
            throws IOException {
        double millis = 0;
        for (long row = from; row < to; row += BATCH_ROWS) {
            millis +=
                    server.millis(
                            statement.replace(
                                    "numbers(0)",
                                    "numbers("
                                            + row
                                            + ", "
                                            + Math.min(BATCH_ROWS, to - row)
                                            + ")"));
        }
        return millis;
    }
}
