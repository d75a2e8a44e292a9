package io.coppice.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/// How long one query took on one engine, as a client saw it.
record Timing(String answer, double coldMillis, double medianMillis) {
    private static final int MEASURED_RUNS = 5;
    private static final int MEASURED_SLOW_RUNS = 3;
    private static final double SLOW_MILLIS = 300;
    private static final int MOST_WARM_UP_RUNS = 100;
    private static final double WARM_UP_MILLIS = 1000;

    static final Timing REFUSED = new Timing("", Double.NaN, Double.POSITIVE_INFINITY);

    /// An engine that answers queries.
    interface Asked {
        String ask(String sql) throws IOException;

        default double millis(String sql) throws IOException {
            long start = System.nanoTime();
            String _ = ask(sql);
            return (double) (System.nanoTime() - start) / 1e6;
        }
    }

    /// Runs it once cold, then for a second (1 to 100 times), then five times for the median, or
    /// three if it is slow.
    static Timing of(Asked server, String sql) throws IOException {
        return of(server, sql, Double.POSITIVE_INFINITY);
    }

    /// @param longestMillis a first run that takes longer is not repeated
    static Timing of(Asked server, String sql, double longestMillis) throws IOException {
        long start = System.nanoTime();
        String answer = server.ask(sql);
        double cold = (double) (System.nanoTime() - start) / 1e6;
        if (cold > longestMillis) {
            return new Timing(answer, cold, cold);
        }
        double last = 0;
        double spent = 0;
        for (int run = 0; run < MOST_WARM_UP_RUNS && spent < WARM_UP_MILLIS; run++) {
            last = server.millis(sql);
            spent += last;
        }
        List<Double> runs = new ArrayList<>();
        while (runs.size() < (last > SLOW_MILLIS ? MEASURED_SLOW_RUNS : MEASURED_RUNS)) {
            runs.add(server.millis(sql));
        }
        return new Timing(answer, cold, Figures.median(runs));
    }
}
