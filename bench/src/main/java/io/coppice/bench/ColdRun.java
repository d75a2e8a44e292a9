package io.coppice.bench;

import static java.util.Objects.requireNonNull;

import io.coppice.bench.bucket.BucketServer;
import io.coppice.bench.bucket.SlowLink;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;

/// The `skipping` workload over cold parts, beside ClickHouse on the same rows as Parquet. Both
/// read from one MinIO, through a link that adds 20 ms to each request.
final class ColdRun {
    private static final Duration DELAY = Duration.ofMillis(20);

    /// Requests that an answer did not wait for have ended by then, and count.
    private static final Duration STRAGGLERS = Duration.ofMillis(100);

    private static final int RUNS = 3;
    private static final long ROW_GROUP_ROWS = 1 << 17;

    /// By default, ClickHouse reads through gaps of 4 MB. It is also tried with these.
    private static final long SMALL_SEEK_BYTES = 1 << 16;

    private static final List<String> TABLES = List.of("events", "incidents");

    private final Setup setup;
    private final QuerySuite workload = QuerySuite.named("skipping");
    private final Map<String, String> queries = new LinkedHashMap<>(workload.queries());
    private final Map<String, Timing> local = new HashMap<>();
    private final Map<String, Timing> warm = new HashMap<>();
    private final Map<String, Cost> ours = new HashMap<>();
    private final Map<String, Cost> theirs = new HashMap<>();

    private record Cost(String answer, double millis, long requests, long bytes) {
        /// The better of each figure.
        Cost orLess(Cost other) {
            return new Cost(
                    answer,
                    Math.min(millis, other.millis),
                    Math.min(requests, other.requests),
                    Math.min(bytes, other.bytes));
        }
    }

    private ColdRun(Setup setup) throws IOException {
        this.setup = setup;
        queries.keySet().removeIf(name -> !setup.only().isEmpty() && !setup.only().contains(name));
    }

    /// Prints the report, and tells whether all answers agreed.
    static boolean run(Setup setup) throws IOException {
        ColdRun run = new ColdRun(setup);
        Path folder = Setup.emptied(setup.directory().resolve("cold"));
        try (BucketServer bucket = new BucketServer(setup.home(), folder.resolve("minio"));
                SlowLink link = new SlowLink(bucket.port(), DELAY)) {
            run.measureCoppice(link);
            run.measureClickHouse(folder.resolve("clickhouse"), link);
        }
        return run.report();
    }

    private void measureCoppice(SlowLink link) throws IOException {
        try (EngineProcess server = setup.coppice("cold")) {
            server.ask(
                    "CREATE DISK cold AS S3("
                            + BucketServer.url(link.port(), "parts")
                            + ", "
                            + BucketServer.KEYS
                            + ")");
            // The same rows twice, so that both are timed in turn by code that is as warm.
            server.ask("CREATE DATABASE near");
            for (String statement :
                    workload.loadStatements(setup.scaled(workload.fullRows()), "")) {
                server.ask(statement);
                server.ask(statement, "near");
            }
            for (String table : TABLES) {
                server.ask("ALTER TABLE " + table + " MOVE PARTITION ALL TO DISK 'cold'");
            }
            double _ = server.awaitSettled();
            for (Map.Entry<String, String> query : queries.entrySet()) {
                Timing.Asked near = sql -> server.ask(sql, "near");
                Timing _ = Timing.of(near, query.getValue());
                warm.put(query.getKey(), Timing.of(server, query.getValue()));
                local.put(query.getKey(), Timing.of(near, query.getValue()));
                ours.put(query.getKey(), cost(server, query.getValue(), link));
            }
        }
    }

    private void measureClickHouse(Path data, SlowLink link) throws IOException {
        try (EngineProcess server = setup.clickHouse(data)) {
            double _ = workload.load(server, setup.scaled(workload.fullRows()), "");
            for (String table : TABLES) {
                String[] design =
                        server.ask(
                                        "SELECT sorting_key, (SELECT arrayStringConcat(groupArray(name || ' ' || type), ', ') FROM system.columns WHERE database = 'default' AND table = '"
                                                + table
                                                + "') FROM system.tables WHERE database = 'default' AND name = '"
                                                + table
                                                + "'")
                                .strip()
                                .split("\t", -1);
                String object =
                        "s3("
                                + BucketServer.url(link.port(), table + ".parquet")
                                + ", "
                                + BucketServer.KEYS
                                + ", 'Parquet', '"
                                + design[1]
                                + "')";
                server.ask(
                        "INSERT INTO FUNCTION "
                                + object
                                + " SELECT * FROM "
                                + table
                                + " ORDER BY "
                                + design[0]
                                + " SETTINGS output_format_parquet_row_group_size = "
                                + ROW_GROUP_ROWS);
                server.ask("DROP TABLE " + table);
                server.ask("CREATE TABLE " + table + " AS " + object);
            }
            for (Map.Entry<String, String> query : queries.entrySet()) {
                Cost usual = cost(server, query.getValue(), link);
                Cost frugal =
                        cost(
                                server,
                                query.getValue()
                                        + "\nSETTINGS remote_read_min_bytes_for_seek = "
                                        + SMALL_SEEK_BYTES,
                                link);
                theirs.put(query.getKey(), usual.orLess(frugal));
            }
        }
    }

    /// The run with the median time, each after emptying the cache.
    private static Cost cost(EngineProcess server, String sql, SlowLink link) throws IOException {
        List<Cost> runs = new ArrayList<>();
        while (runs.size() < RUNS) {
            server.ask("SYSTEM DROP FILESYSTEM CACHE");
            long requests = link.requests();
            long bytes = link.answeredBytes();
            long start = System.nanoTime();
            String answer = server.ask(sql);
            double millis = (double) (System.nanoTime() - start) / 1e6;
            LockSupport.parkNanos(STRAGGLERS.toNanos());
            runs.add(
                    new Cost(
                            answer,
                            millis,
                            link.requests() - requests,
                            link.answeredBytes() - bytes));
        }
        runs.sort(Comparator.comparingDouble(Cost::millis));
        return runs.get(RUNS / 2);
    }

    private boolean report() {
        Figures.header(
                "query",
                "requests",
                "by ClickHouse",
                "KB",
                "by ClickHouse",
                "ms",
                "by ClickHouse",
                "warm ms",
                "local ms",
                "answers");
        boolean agreed = true;
        for (String name : queries.keySet()) {
            Cost own = requireNonNull(ours.get(name));
            Cost peer = requireNonNull(theirs.get(name));
            Timing near = requireNonNull(local.get(name));
            boolean agrees =
                    Figures.agree(own.answer, peer.answer) && own.answer.equals(near.answer());
            agreed &= agrees;
            Figures.row(
                    name,
                    own.requests,
                    peer.requests,
                    own.bytes / 1000,
                    peer.bytes / 1000,
                    own.millis,
                    peer.millis,
                    requireNonNull(warm.get(name)).medianMillis(),
                    near.medianMillis(),
                    agrees ? "agree" : "DIFFER");
        }
        System.out.println();
        Figures.header("figure", "geometric mean", "all queries together");
        compare("requests over ClickHouse", ours, theirs, cost -> Math.max(1, cost.requests));
        compare("bytes over ClickHouse", ours, theirs, cost -> Math.max(1000, cost.bytes));
        compare("time over ClickHouse", ours, theirs, Cost::millis);
        compare("warm time over local", warm, local, Timing::medianMillis);
        return agreed;
    }

    private static <T> void compare(
            String title, Map<String, T> these, Map<String, T> those, ToDoubleFunction<T> figure) {
        Figures.row(
                title,
                Figures.geometricMean(
                        these.keySet().stream()
                                .map(name ->
                                        figure.applyAsDouble(requireNonNull(these.get(name)))
                                                / figure.applyAsDouble(
                                                        requireNonNull(those.get(name))))
                                .toList()),
                these.values().stream().mapToDouble(figure).sum()
                        / those.values().stream().mapToDouble(figure).sum());
    }
}
