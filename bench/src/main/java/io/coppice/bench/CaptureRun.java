package io.coppice.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Follows pgbench: how fast a backlog drains, how soon a change is visible, and what the source
/// pays.
final class CaptureRun {
    private static final int CHANGES_OF_TRANSACTION = 4;
    private static final int CLIENTS = 4;
    private static final int RATE = 500;
    private static final Pattern TPS = Pattern.compile("tps = ([0-9.]+)");
    private static final String[] PGOUTPUT = {
        "-o", "proto_version=1", "-o", "publication_names=peers"
    };
    private static final String[] WAL2JSON = {"-o", "include-xids=1", "-o", "include-timestamp=1"};

    /// Typical views over pgbench's tables.
    private static final List<String> VIEWS =
            List.of(
                    "SELECT aid, abalance FROM pgbench_accounts WHERE abalance > 4900",
                    "SELECT tid, aid, delta, mtime FROM pgbench_history WHERE delta < -4900",
                    "SELECT count(*) AS accounts, sum(abalance) AS total FROM pgbench_accounts",
                    "SELECT bid, count(*) AS accounts, sum(abalance) AS total, avg(abalance) AS mean FROM pgbench_accounts GROUP BY bid",
                    "SELECT bid, min(abalance) AS least, max(abalance) AS most FROM pgbench_accounts GROUP BY bid",
                    "SELECT tid, count(*) AS payments, sum(delta) AS total, min(delta) AS least, max(delta) AS most FROM pgbench_history GROUP BY tid",
                    "SELECT date_trunc('minute', mtime) AS minute, count(*) AS payments, avg(delta) AS mean FROM pgbench_history GROUP BY 1",
                    "SELECT b.bid, b.bbalance, sum(t.tbalance) AS tellers FROM pgbench_tellers t JOIN pgbench_branches b ON t.bid = b.bid GROUP BY b.bid, b.bbalance",
                    "SELECT t.bid, count(*) AS payments, sum(h.delta) AS total FROM pgbench_history h JOIN pgbench_tellers t ON h.tid = t.tid GROUP BY t.bid",
                    "SELECT a.bid, count(*) AS payments, sum(h.delta) AS total FROM pgbench_history h JOIN pgbench_accounts a ON h.aid = a.aid GROUP BY a.bid");

    private interface Drain {
        double seconds() throws IOException;
    }

    private final SourceDatabase source;
    private final EngineProcess coppice;
    private final Path file;
    private final long changes;
    private final String seconds;

    private CaptureRun(SourceDatabase source, EngineProcess coppice, Setup setup) {
        this.source = source;
        this.coppice = coppice;
        file = setup.directory().resolve("capture/received");
        changes =
                Math.max(
                                1,
                                Math.round(
                                        1_000_000
                                                * setup.fraction()
                                                / CLIENTS
                                                / CHANGES_OF_TRANSACTION))
                        * CLIENTS
                        * CHANGES_OF_TRANSACTION;
        seconds = String.valueOf(Math.max(2, Math.round(20 * setup.fraction())));
    }

    static boolean run(Setup setup) throws IOException {
        try (SourceDatabase source = new SourceDatabase(setup.home());
                EngineProcess coppice = setup.coppice("capture")) {
            SourceDatabase.output(
                    source.program(
                            "pgbench",
                            "-i",
                            "-q",
                            "-s",
                            String.valueOf(Math.max(1, Math.round(10 * setup.fraction())))));
            source.sql("ALTER SYSTEM SET autovacuum = off");
            source.sql("SELECT pg_reload_conf()");
            CaptureRun run = new CaptureRun(source, coppice, setup);
            run.capture("bank");
            run.prepareViews();
            run.backlog();
            boolean viewsEqual = run.views();
            run.delay();
            run.cost();
            boolean equal =
                    coppice.ask("CHECK CAPTURE bank")
                                    .lines()
                                    .allMatch(line -> line.endsWith("\tequal"))
                            && coppice.ask(
                                            "SELECT count() / "
                                                    + CHANGES_OF_TRANSACTION
                                                    + " FROM bank._changes WHERE kind != 'snapshot'")
                                    .strip()
                                    .equals(source.sql("SELECT count(*) FROM pgbench_history"));
            System.out.println(
                    "\nThe tables and the log "
                            + (equal ? "equal" : "DIFFER from")
                            + " the source's.");
            return equal && viewsEqual;
        }
    }

    private void capture(String name) throws IOException {
        coppice.ask(
                "CREATE CAPTURE "
                        + name
                        + " FROM 'postgresql://postgres@127.0.0.1:"
                        + source.port()
                        + "/postgres'");
        coppice.ask("SYSTEM SYNC CAPTURE " + name);
    }

    /// Two more captures wait for the same backlog, one of them with the views. So both meet a
    /// process that the first drain has warmed.
    private void prepareViews() throws IOException {
        capture("plain");
        capture("viewed");
        for (int i = 0; i < VIEWS.size(); i++) {
            coppice.ask(
                    "CREATE MATERIALIZED VIEW viewed.v"
                            + i
                            + " DIALECT postgresql AS "
                            + viewQuery(i));
            coppice.ask("CREATE VIEW viewed.q" + i + " DIALECT postgresql AS " + viewQuery(i));
        }
        coppice.ask("ALTER CAPTURE plain PAUSE");
        coppice.ask("ALTER CAPTURE viewed PAUSE");
    }

    private static String viewQuery(int view) {
        return VIEWS.get(view).replace("pgbench_", "viewed.pgbench_");
    }

    /// Tells whether the views have followed, and equal their queries.
    private boolean views() throws IOException {
        double without = (double) changes / drain("plain");
        coppice.ask("DROP CAPTURE plain");
        double with = (double) changes / drain("viewed");
        boolean equal =
                coppice.ask(
                                "SELECT count() FROM system.rollups WHERE mode = 'incremental' AND state = 'fresh'")
                        .strip()
                        .equals(String.valueOf(VIEWS.size()));
        for (int i = 0; i < VIEWS.size(); i++) {
            equal &=
                    coppice.ask("SELECT * FROM viewed.v" + i + " ORDER BY ALL")
                            .equals(coppice.ask("SELECT * FROM viewed.q" + i + " ORDER BY ALL"));
        }
        coppice.ask("DROP CAPTURE viewed");
        coppice.ask("DROP DATABASE plain SYNC");
        coppice.ask("DROP DATABASE viewed SYNC");
        System.out.println();
        Figures.header("the same backlog again", "changes/s", "% lost");
        Figures.row("no views", without, "");
        Figures.row(VIEWS.size() + " materialized views", with, 100 * (1 - with / without));
        System.out.println("\nThe views " + (equal ? "equal" : "DIFFER from") + " their queries.");
        return equal;
    }

    /// The seconds that a paused capture takes to catch up.
    private double drain(String capture) throws IOException {
        return (coppice.millis("ALTER CAPTURE " + capture + " RESUME")
                        + coppice.millis("SYSTEM SYNC CAPTURE " + capture))
                / 1000;
    }

    private void backlog() throws IOException {
        coppice.ask("ALTER CAPTURE bank PAUSE");
        source.sql(
                "CREATE PUBLICATION peers FOR TABLE pgbench_accounts, pgbench_branches, pgbench_tellers, pgbench_history");
        source.sql(
                "SELECT pg_create_logical_replication_slot(slot, plugin) FROM (VALUES ('pgoutput', 'pgoutput'), ('wal2json', 'wal2json'), ('debezium', 'pgoutput')) AS slots(slot, plugin)");
        ProcessBuilder writers =
                pgbench("-t", String.valueOf(changes / CLIENTS / CHANGES_OF_TRANSACTION));
        writers.environment().put("PGOPTIONS", "-c synchronous_commit=off");
        SourceDatabase.output(writers);
        source.sql("CHECKPOINT");
        String end = source.sql("SELECT pg_current_wal_flush_lsn()");

        Figures.header(
                String.format(Locale.ROOT, "backlog of %,d changes", changes),
                "changes/s",
                "over pg_recvlogical",
                "source CPU, microseconds a change");
        double reference =
                report(
                        "pg_recvlogical with pgoutput, to a file",
                        Double.NaN,
                        () -> timed(receiver("pgoutput", PGOUTPUT, "-E", end)));
        report(
                "pg_recvlogical with wal2json, to a file",
                reference,
                () -> timed(receiver("wal2json", WAL2JSON, "-E", end)));
        report("Coppice, to the log and the tables", reference, () -> drain("bank"));
        report("Debezium, to nothing", reference, () -> DebeziumPeer.drain(source.port(), changes));
    }

    private double report(String reader, double reference, Drain drain) throws IOException {
        double before = source.processorSeconds();
        double rate = (double) changes / drain.seconds();
        Figures.row(
                reader,
                rate,
                rate / reference,
                (source.processorSeconds() - before) * 1e6 / (double) changes);
        Files.deleteIfExists(file);
        return rate;
    }

    private static double timed(ProcessBuilder command) throws IOException {
        long start = System.nanoTime();
        SourceDatabase.output(command);
        return (double) (System.nanoTime() - start) / 1e9;
    }

    private ProcessBuilder receiver(String slot, String[] options, String... more) {
        return source.program(
                Stream.of(
                                new String[] {
                                    "pg_recvlogical",
                                    "-d",
                                    "postgres",
                                    "-S",
                                    slot,
                                    "--start",
                                    "-n",
                                    "-f",
                                    file.toString()
                                },
                                options,
                                more)
                        .flatMap(Stream::of)
                        .toArray(String[]::new));
    }

    private ProcessBuilder pgbench(String... options) {
        return source.program(
                Stream.concat(
                                Stream.of(
                                        "pgbench",
                                        "-n",
                                        "-M",
                                        "prepared",
                                        "-c",
                                        String.valueOf(CLIENTS)),
                                Stream.of(options))
                        .toArray(String[]::new));
    }

    /// Each transaction adds a row to pgbench's history, so a count of them tells which are
    /// visible.
    private void delay() throws IOException {
        String count = "SELECT count() FROM bank.pgbench_history";
        long before = Long.parseLong(coppice.ask(count).strip());
        NavigableMap<Long, Long> firstSeen = new TreeMap<>();
        Process writers =
                pgbench("-R", String.valueOf(RATE), "-T", seconds)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start();
        long total = Long.MAX_VALUE;
        for (long visible = before; visible < total; LockSupport.parkNanos(20_000_000)) {
            visible = Long.parseLong(coppice.ask(count).strip());
            firstSeen.putIfAbsent(visible, System.currentTimeMillis());
            if (total == Long.MAX_VALUE && !writers.isAlive()) {
                total = Long.parseLong(source.sql("SELECT count(*) FROM pgbench_history"));
            }
        }
        List<String> commits =
                coppice.ask(
                                "SELECT toUnixTimestamp64Milli(event_ts) FROM bank._changes WHERE kind = 'insert' ORDER BY event_ts LIMIT "
                                        + (total - before)
                                        + " OFFSET "
                                        + before)
                        .lines()
                        .toList();
        List<Long> delays =
                IntStream.range(0, commits.size())
                        .mapToObj(i ->
                                requireNonNull(firstSeen.ceilingEntry(before + i + 1)).getValue()
                                        - Long.parseLong(commits.get(i)))
                        .sorted()
                        .toList();
        System.out.println();
        Figures.header("from commit to visible", "median ms", "99% ms", "most ms");
        Figures.row(
                RATE + " transactions a second",
                delays.get(delays.size() / 2),
                delays.get(delays.size() * 99 / 100),
                delays.getLast());
    }

    private void cost() throws IOException {
        coppice.ask("ALTER CAPTURE bank PAUSE");
        double alone = rate();
        source.sql("SELECT pg_replication_slot_advance('wal2json', pg_current_wal_flush_lsn())");
        Process receiver = receiver("wal2json", WAL2JSON).start();
        double withWal2Json = rate();
        receiver.destroy();
        coppice.ask("ALTER CAPTURE bank RESUME");
        coppice.ask("SYSTEM SYNC CAPTURE bank");
        double withCoppice = rate();
        coppice.ask("SYSTEM SYNC CAPTURE bank");
        System.out.println();
        Figures.header("pgbench, on the same cores as its reader", "transactions/s", "% lost");
        Figures.row("no reader", alone, "");
        Figures.row("pg_recvlogical with wal2json", withWal2Json, 100 * (1 - withWal2Json / alone));
        Figures.row("Coppice", withCoppice, 100 * (1 - withCoppice / alone));
    }

    private double rate() throws IOException {
        source.sql("VACUUM");
        source.sql("CHECKPOINT");
        return Double.parseDouble(
                TPS.matcher(SourceDatabase.output(pgbench("-T", seconds)))
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group(1));
    }
}
