package io.coppice.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/// What self-tuning costs a steady load of inserts into `logs`, beside which a dashboard keeps
/// asking for what it builds.
final class TuningCost {
    private static final int ROUNDS = 3;
    private static final long BATCH_ROWS = 100_000;
    private static final int BATCHES_BETWEEN_QUERIES = 10;

    private TuningCost() {}

    static boolean run(Setup setup) throws IOException {
        QuerySuite logs = QuerySuite.named("logs");
        List<String> script = logs.loadStatements(0, "");
        List<Double> off = new ArrayList<>();
        List<Double> on = new ArrayList<>();
        try (EngineProcess server = setup.selfTuning("tuning")) {
            // The first round warms the server up.
            for (int round = 0; round <= 2 * ROUNDS; round++) {
                server.ask("DROP TABLE IF EXISTS logs");
                server.ask(script.getFirst() + " SETTINGS self_tuning = " + round % 2);
                double millis = 0;
                for (long batch = 0; batch * BATCH_ROWS < setup.scaled(logs.fullRows()); batch++) {
                    millis +=
                            server.millis(
                                    script.get(1)
                                            .replace(
                                                    "numbers(0)",
                                                    "numbers("
                                                            + batch * BATCH_ROWS
                                                            + ", "
                                                            + BATCH_ROWS
                                                            + ")"));
                    for (String query :
                            batch % BATCHES_BETWEEN_QUERIES == 0
                                    ? logs.queries().values()
                                    : List.<String>of()) {
                        server.ask(query);
                    }
                }
                if (round > 0) {
                    (round % 2 == 0 ? off : on).add(millis);
                }
            }
        }
        Figures.header("inserts", "without self-tuning, ms", "with it, ms", "ratio");
        Figures.row(
                "all batches",
                Figures.median(off),
                Figures.median(on),
                Figures.median(on) / Figures.median(off));
        return true;
    }
}
