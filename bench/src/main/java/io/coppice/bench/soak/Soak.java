package io.coppice.bench.soak;

import io.coppice.bench.SourceDatabase;
import io.coppice.bench.bucket.BucketServer;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/// Runs every kind of [Work] at once against a real server, PostgreSQL and bucket, until the time
/// is up or an answer is wrong.
public final class Soak {
    private static final int IDS = 300_000;

    private final Model keyed = new Model("soak", "keyed", IDS);
    private final List<Model> tables = List.of(new Model("soak", "plain", IDS), keyed);
    private final SoakOptions options;
    private final PrintStream out;
    private final CountDownLatch ending = new CountDownLatch(1);
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final Map<String, AtomicLong> steps = new LinkedHashMap<>();

    Soak(SoakOptions options, PrintStream out) {
        this.options = options;
        this.out = out;
    }

    public static void main(String[] arguments) throws Exception {
        SoakOptions options;
        try {
            options =
                    SoakOptions.parse(
                            Path.of(System.getProperty("coppice.home", ".")), List.of(arguments));
        } catch (IllegalArgumentException misuse) {
            System.err.println(misuse.getMessage() + "\nUsage: " + SoakOptions.USAGE);
            System.exit(2);
            return;
        }
        new Soak(options, System.out).run();
    }

    /// Throws at the first fault, and then leaves the server's directory and log.
    void run() throws IOException, SQLException, InterruptedException {
        Path folder = Files.createTempDirectory("coppice-soak");
        out.println("Seed " + options.seed() + ", in " + folder);
        try (SourceDatabase postgres = new SourceDatabase(options.home());
                Connection source =
                        DriverManager.getConnection(
                                "jdbc:postgresql://127.0.0.1:"
                                        + postgres.port()
                                        + "/postgres?user=postgres");
                BucketServer bucket = new BucketServer(options.home(), folder.resolve("minio"));
                Server server = new Server(options.launcher(), folder)) {
            Runtime.getRuntime().addShutdownHook(new Thread(postgres::abandon));
            server.restart();
            SourceWrites writes =
                    new SourceWrites(
                            server,
                            source,
                            "postgresql://postgres@127.0.0.1:" + postgres.port() + "/postgres");
            createTables(server);
            Moves moves = new Moves(server, bucket, folder.resolve("minio"), tables, writes.model);
            mix(server, works(server, writes, moves));
            moves.checkNothingIsLeft();
            if (!server.complaints().isEmpty()) {
                throw new AssertionError(
                        "The server has logged:\n" + String.join("\n", server.complaints()));
            }
        }
        out.println("Every answer was right. Steps: " + steps);
        Folders.delete(folder);
    }

    private static void createTables(Server server) {
        server.ask("CREATE DATABASE soak");
        server.ask(
                "CREATE TABLE soak.plain (id Int64, v Int64, s String) ENGINE = MergeTree PARTITION BY id % 3 ORDER BY id");
        server.ask("CREATE TABLE soak.keyed (id Int64 PRIMARY KEY, v Int64, s String)");
    }

    private List<Work> works(Server server, SourceWrites source, Moves moves) {
        List<Work> works = new ArrayList<>();
        if (options.killEvery() > 0) {
            works.add(new Kills(server, options.killEvery() * options.rate()));
        }
        for (Model table : tables) {
            works.addAll(
                    List.of(
                            new Inserts(server, table, table.equals(keyed)),
                            new Mutations(server, table),
                            new Queries(server, table)));
        }
        works.addAll(
                List.of(
                        new Merges(server, tables),
                        moves,
                        source,
                        new CapturedQueries(server, source),
                        new Backups(server, tables, source)));
        return works;
    }

    /// Ends with one more step of each kind, one after another, so that even a short run has all.
    private void mix(Server server, List<Work> works) throws InterruptedException {
        SplittableRandom seeds = new SplittableRandom(options.seed());
        works.forEach(work -> steps.putIfAbsent(work.getClass().getSimpleName(), new AtomicLong()));
        List<Thread> threads = new ArrayList<>();
        for (Work work : works) {
            RandomGenerator random = seeds.split();
            threads.add(Thread.ofPlatform().daemon().start(() -> repeat(work, random)));
        }
        try {
            report(new Gauges(server));
        } finally {
            ending.countDown();
            for (Thread thread : threads) {
                thread.join();
            }
        }
        works.forEach(work -> step(work, seeds));
        if (failure.get() != null) {
            throw new AssertionError(
                    "The soak run with seed " + options.seed() + " has failed", failure.get());
        }
    }

    private void report(Gauges gauges) throws InterruptedException {
        out.println(Gauges.HEADER);
        long start = System.nanoTime();
        for (double elapsed = 0;
                elapsed < options.seconds()
                        && !endsWithin(
                                Math.min(options.reportEvery(), options.seconds() - elapsed)); ) {
            elapsed = (double) (System.nanoTime() - start) / 1e9;
            out.println(
                    gauges.read(
                            Math.round(elapsed),
                            steps.values().stream().mapToLong(AtomicLong::get).sum()));
        }
    }

    private void repeat(Work work, RandomGenerator random) {
        try {
            while (!endsWithin(random.nextDouble(2) * work.beats() / options.rate())) {
                step(work, random);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void step(Work work, RandomGenerator random) {
        try {
            if (failure.get() == null) {
                work.step(random);
                Optional.ofNullable(steps.get(work.getClass().getSimpleName()))
                        .orElseThrow()
                        .incrementAndGet();
            }
        } catch (Exception | Error fault) {
            failure.compareAndSet(null, fault);
            ending.countDown();
        }
    }

    private boolean endsWithin(double seconds) throws InterruptedException {
        return ending.await((long) (seconds * 1e9), TimeUnit.NANOSECONDS);
    }
}
