package io.coppice.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/// How the queries of `frames` gain from a second thread, and how much of their work runs while the
/// other thread is idle.
final class ThreadScaling {
    private static final int RUNS = 3;
    private static final double MEASURED_MILLIS = 1500;

    private ThreadScaling() {}

    static boolean run(Setup setup) throws IOException {
        QuerySuite frames = QuerySuite.named("frames");
        try (EngineProcess server = setup.coppice("threads")) {
            frames.load(server, setup.scaled(frames.fullRows()), "");
            Figures.header("query", "one thread, ms", "two, ms", "speed-up", "serial share, %");
            List<Double> gains = new ArrayList<>();
            for (Map.Entry<String, String> query : frames.queries().entrySet()) {
                if (setup.only().isEmpty() || setup.only().contains(query.getKey())) {
                    String onTwo = query.getValue() + " SETTINGS max_threads = 2";
                    double two = Timing.of(server, onTwo).medianMillis();
                    double one =
                            Timing.of(server, query.getValue() + " SETTINGS max_threads = 1")
                                    .medianMillis();
                    gains.add(one / two);
                    Figures.row(query.getKey(), one, two, one / two, serialPercent(server, onTwo));
                }
            }
            Figures.row("geometric mean", "", "", Figures.geometricMean(gains), "");
        }
        return true;
    }

    /// Two busy threads would take twice the wall time of the processor. What is missing is the
    /// time in which only one worked.
    private static double serialPercent(EngineProcess server, String sql) throws IOException {
        double before = server.processorMillis();
        double wall = 0;
        for (int run = 0; run < RUNS || wall < MEASURED_MILLIS; run++) {
            wall += server.millis(sql);
        }
        double processor = server.processorMillis() - before;
        return 100 * Math.clamp((2 * wall - processor) / processor, 0, 1);
    }
}
