package io.coppice.bench.sweep;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Times each call on both engines, compares their answers over the first rows, and prints the
/// worst ratios. A time includes reading the call's columns.
public final class FunctionSweep {
    private static final double TARGET = 2;
    private static final int SHOWN = 60;
    private static final int MOST_RUNS = 12;

    /// The least times of a query, in milliseconds.
    private record Cost(double elapsed, double processor) {
        static final Cost UNKNOWN = new Cost(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY);

        Cost least(Cost other) {
            return new Cost(Math.min(elapsed, other.elapsed), Math.min(processor, other.processor));
        }

        /// Processor time where it is known, since other work on the machine changes it less.
        double steady() {
            return Double.isNaN(processor) ? elapsed : processor;
        }
    }

    /// @param tail what follows FROM
    private record Query(String call, String tail, String orderedTail) {
        String timed() {
            return "SELECT " + call + " FROM t " + tail + " FORMAT Null";
        }

        String compared() {
            return "SELECT "
                    + call
                    + " FROM t WHERE id < 300 "
                    + orderedTail
                    + " SETTINGS max_threads = 1";
        }

        String title() {
            return (call + " " + tail).strip();
        }
    }

    private record Result(Query query, Cost ours, Cost theirs) {
        double ratio() {
            return ours.steady() / theirs.steady();
        }
    }

    private final Server coppice;
    private final Server clickHouse;
    private final Map<Server, ProcessorClock> clocks;
    private final BiPredicate<String, String> agree;
    private final List<String> untimed = new ArrayList<>();
    private final List<String> differences = new ArrayList<>();

    /// @param agree whether two answers are the same
    public FunctionSweep(Server coppice, Server clickHouse, BiPredicate<String, String> agree) {
        this.coppice = coppice;
        this.clickHouse = clickHouse;
        this.agree = agree;
        clocks =
                Map.of(
                        coppice,
                        new ProcessorClock(coppice.pid()),
                        clickHouse,
                        new ProcessorClock(clickHouse.pid()));
    }

    /// Prints the report, writes every call's times to a file, and answers whether the engines
    /// agreed.
    ///
    /// @param names patterns for the functions' names, or none for all
    public boolean run(long rows, List<String> names, Path allTimes) throws IOException {
        SampleTable.load(coppice, rows);
        SampleTable.load(clickHouse, rows);
        Predicate<String> wanted =
                name -> names.isEmpty() || names.stream().anyMatch(name::matches);
        List<Query> queries = new ArrayList<>();
        new ScalarCalls(SampleTable.firstRows(coppice), this::peerTakes)
                .all(wanted, untimed)
                .forEach(call -> queries.add(new Query(call, "", "ORDER BY id")));
        for (String call : AggregateCalls.all(wanted)) {
            queries.add(new Query(call, "", ""));
            Stream.of("few", "many")
                    .forEach(key ->
                            queries.add(
                                    new Query(
                                            call,
                                            "GROUP BY " + key,
                                            "GROUP BY " + key + " ORDER BY " + key)));
        }
        List<Result> results = new ArrayList<>();
        for (Query query : queries) {
            String answer;
            Cost theirs;
            try {
                answer = clickHouse.ask(query.compared());
                theirs = time(clickHouse, query, 2, 0);
            } catch (IOException refused) {
                untimed.add(query.call);
                continue;
            }
            try {
                compare(query, answer);
                results.add(
                        new Result(
                                query,
                                time(coppice, query, MOST_RUNS, 0.7 * theirs.steady()),
                                theirs));
            } catch (IOException refused) {
                differences.add(refused.toString().strip());
            }
        }
        // The JIT compiler may have been behind.
        for (int i = 0; i < results.size(); i++) {
            Result first = results.get(i);
            if (first.ratio() > TARGET) {
                results.set(
                        i,
                        new Result(
                                first.query,
                                first.ours.least(time(coppice, first.query, 3, 0)),
                                first.theirs));
            }
        }
        results.sort(Comparator.comparingDouble(Result::ratio).reversed());
        Files.write(allTimes, results.stream().map(FunctionSweep::line).toList());
        report(results, rows);
        return differences.isEmpty();
    }

    private boolean peerTakes(String call) {
        try {
            clickHouse.ask("SELECT " + call + " FROM t WHERE id < 300 FORMAT Null");
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    private void compare(Query query, String theirs) throws IOException {
        List<String> expected = theirs.lines().toList();
        List<String> found = coppice.ask(query.compared()).lines().toList();
        if (!KnownDifferences.covers(query.call)) {
            IntStream.range(0, Math.min(expected.size(), found.size()))
                    .filter(row ->
                            !found.get(row).equals(expected.get(row))
                                    && !agree.test(found.get(row), expected.get(row)))
                    .findFirst()
                    .ifPresent(row ->
                            differences.add(
                                    "%s, row %d: %.80s here, %.80s there"
                                            .formatted(
                                                    query.title(),
                                                    row,
                                                    found.get(row),
                                                    expected.get(row))));
            if (expected.size() != found.size()) {
                differences.add(
                        query.title()
                                + ": "
                                + found.size()
                                + " rows here, "
                                + expected.size()
                                + " there");
            }
        }
    }

    /// Runs a query so many times, or until it takes less than `enough`.
    private Cost time(Server server, Query query, int runs, double enough) throws IOException {
        ProcessorClock clock = requireNonNull(clocks.get(server));
        Cost least = Cost.UNKNOWN;
        clock.lap();
        for (int run = 0; run < runs && least.steady() > enough; run++) {
            long start = System.nanoTime();
            server.ask(query.timed());
            Cost cost = new Cost((double) (System.nanoTime() - start) / 1e6, clock.lap());
            boolean settled = run >= 3 && cost.steady() > 0.9 * least.steady();
            least = least.least(cost);
            if (settled) {
                break;
            }
        }
        return least;
    }

    private void report(List<Result> results, long rows) {
        System.out.printf(
                Locale.ROOT,
                "%d calls over %,d rows. Coppice takes at most %.2f of ClickHouse's processor time by geometric mean, and more than %.0f times in %d calls.%n%n",
                results.size(),
                rows,
                Math.exp(
                        results.stream()
                                .mapToDouble(result -> Math.log(result.ratio()))
                                .average()
                                .orElse(Double.NaN)),
                TARGET,
                results.stream().filter(result -> result.ratio() > TARGET).count());
        System.out.println(
                "| call | ratio | processor ms | ClickHouse's | elapsed ms | ClickHouse's |\n|---|--:|--:|--:|--:|--:|");
        results.stream().limit(SHOWN).map(FunctionSweep::line).forEach(System.out::println);
        System.out.println(
                "\nNot timed, since ClickHouse refuses them or no call could be made: "
                        + String.join("; ", new LinkedHashSet<>(untimed)));
        differences.forEach(difference -> System.out.println("DIFFERS: " + difference));
    }

    private static String line(Result result) {
        return String.format(
                Locale.ROOT,
                "| `%s` | %.2f | %.1f | %.1f | %.1f | %.1f |",
                result.query.title().replace("|", "\\|"),
                result.ratio(),
                result.ours.processor,
                result.theirs.processor,
                result.ours.elapsed,
                result.theirs.elapsed);
    }
}
