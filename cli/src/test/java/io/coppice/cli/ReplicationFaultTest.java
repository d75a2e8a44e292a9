package io.coppice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.cli.backend.Login;
import io.coppice.cli.backend.RemoteServer;
import io.coppice.cli.option.Options;
import io.coppice.cluster.Relay;
import io.coppice.cluster.TestZooKeeper;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.testing.Postgres;
import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/// Three server processes take inserts with a quorum of two, while they are killed, paused and cut
/// off, and ZooKeeper restarts. `-Dcoppice.seed` and `-Dcoppice.rounds` choose other faults and
/// more of them.
class ReplicationFaultTest {
    private static final long SEED = Long.getLong("coppice.seed", 1);
    private static final int ROUNDS = Integer.getInteger("coppice.rounds", 1);
    private static final int SESSION_MILLIS = 3_000;
    private static final int ROWS_A_BATCH = 20;

    private enum Fault {
        KILL,
        PAUSE,
        CUT_PEERS,
        STALL_PEERS,
        CUT_ZOOKEEPER,
        RESTART_ZOOKEEPER,
        WIPE
    }

    @TempDir Path root;
    private final List<Server> servers = new ArrayList<>();
    private final Set<Integer> acknowledged = ConcurrentHashMap.newKeySet();
    private final Set<Integer> refused = ConcurrentHashMap.newKeySet();
    private final AtomicInteger batches = new AtomicInteger();
    private final Map<ErrorCode, Integer> failures = new ConcurrentHashMap<>();
    private volatile boolean writing = true;
    private TestZooKeeper zooKeeper;

    private final class Server {
        final String name;
        final Relay fromPeers = new Relay(0);
        final Relay toZooKeeper = new Relay(zooKeeper.port());
        int disk;
        Process process;
        RemoteServer own;
        // The same, once it has its view, before which no insert may come.

        volatile RemoteServer client;

        Server(String name) throws IOException {
            this.name = name;
        }

        void launch() throws IOException {
            ProcessBuilder command =
                    CommandLineTest.command(
                                    root,
                                    List.of(
                                            "-Xmx384m",
                                            "-XX:TieredStopAtLevel=1",
                                            "-XX:+UseSerialGC"),
                                    "server",
                                    "--path",
                                    name + disk,
                                    "--http-port",
                                    "0",
                                    "--zookeeper",
                                    toZooKeeper.address(),
                                    "--announce",
                                    fromPeers.address())
                            .redirectError(
                                    ProcessBuilder.Redirect.appendTo(
                                            root.resolve(name + ".log").toFile()));
            // Other tests' processes run without SLF4J, which shows that they load nothing of
            // Curator.
            command.command()
                    .set(
                            command.command().indexOf("-cp") + 1,
                            System.getProperty("java.class.path"));
            process = command.start();
        }

        void awaitPort() throws IOException {
            String line = process.inputReader(UTF_8).readLine();
            assertThat(line)
                    .as(Files.readString(root.resolve(name + ".log")))
                    .startsWith("Listening");
            fromPeers.pointTo(Integer.parseInt(line.substring(line.lastIndexOf(':') + 1)));
            own =
                    new RemoteServer(
                            Login.take(
                                    Options.parse(
                                            List.of(
                                                    "--host",
                                                    line.substring(line.lastIndexOf('/') + 1))),
                                    Map.of()));
        }

        void kill() throws InterruptedException {
            process.destroyForcibly().waitFor();
        }

        void signal(String signal) {
            Postgres.run(new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid()));
        }

        void createTables() {
            String engine = "MergeTree('/tables/{table}', '" + name + "')";
            String settings = " SETTINGS max_replicated_logs_to_keep = 20";
            insist(
                    "CREATE TABLE IF NOT EXISTS totals (batch Int32, rows UInt64) ENGINE = ReplicatedSumming"
                            + engine
                            + " ORDER BY batch"
                            + settings);
            insist(
                    "CREATE TABLE IF NOT EXISTS t (batch Int32, n Int32, flag Int32) ENGINE = Replicated"
                            + engine
                            + " PARTITION BY n % 2 ORDER BY (batch, n)"
                            + settings);
            insist(
                    "CREATE MATERIALIZED VIEW IF NOT EXISTS feed TO totals AS SELECT batch, count() AS rows FROM t GROUP BY batch");
            client = own;
        }

        void sync() {
            insist("SYSTEM SYNC REPLICA t");
            insist("SYSTEM SYNC REPLICA totals");
        }

        /// A loaded machine may end a session at any time.
        void insist(String sql) {
            for (int attempt = 1; ; attempt++) {
                try {
                    var _ = own.ask(sql);
                    return;
                } catch (CoppiceException failure) {
                    if (attempt == 5) {
                        throw failure;
                    }
                }
            }
        }
    }

    @AfterEach
    void stop() throws Exception {
        writing = false;
        for (Server server : servers) {
            server.kill();
            server.fromPeers.close();
            server.toZooKeeper.close();
        }
        zooKeeper.close();
    }

    @Test
    @Timeout(1200)
    void noAcknowledgedRowIsLostOrDoubled() throws Exception {
        zooKeeper = new TestZooKeeper(root.resolve("zookeeper"), SESSION_MILLIS);
        for (String name : List.of("a", "b", "c")) {
            servers.add(new Server(name));
            servers.getLast().launch();
        }
        for (Server server : servers) {
            server.awaitPort();
            server.createTables();
        }
        Random random = new Random(SEED);
        List<CompletableFuture<?>> clients = new ArrayList<>();
        for (int i = 0; i <= servers.size(); i++) {
            Random own = new Random(random.nextLong());
            int number = i;
            Runnable step =
                    i < servers.size() ? () -> insert(servers.get(number), own) : () -> mutate(own);
            clients.add(
                    CompletableFuture.runAsync(
                            () -> {
                                while (writing) {
                                    step.run();
                                }
                            },
                            work -> Thread.ofPlatform().daemon().start(work)));
        }
        for (int round = 0; round < ROUNDS; round++) {
            List<Fault> faults = new ArrayList<>(List.of(Fault.values()));
            Collections.shuffle(faults, random);
            for (Fault fault : faults) {
                awaitInserts(clients);

                inflict(fault, servers.get(random.nextInt(servers.size())), random);
            }
        }
        awaitInserts(clients);
        writing = false;
        clients.forEach(CompletableFuture::join);
        verify();
    }

    private void awaitInserts(List<CompletableFuture<?>> clients) {
        int wanted = acknowledged.size() + 8;
        TestDatabase.await(() ->
                acknowledged.size() >= wanted
                        || clients.stream().anyMatch(CompletableFuture::isDone));
    }

    private void inflict(Fault fault, Server victim, Random random) throws Exception {
        // Some are shorter than a session, and some longer.
        int millis = random.nextInt(300, SESSION_MILLIS + 1_000);
        switch (fault) {
            case KILL -> {
                victim.kill();
                victim.launch();
                victim.awaitPort();
                victim.client = victim.own;
            }
            case WIPE -> {
                // Whatever it acknowledges now, without a quorum, goes with its disk.
                victim.fromPeers.cut();
                Thread.sleep(1_000);
                victim.kill();
                victim.fromPeers.heal();
                victim.disk++;
                victim.launch();
                victim.awaitPort();
                victim.createTables();
                // A quorum of two survives the loss of one disk, until that is filled again.
                victim.sync();
            }
            case PAUSE -> {
                victim.signal("STOP");
                Thread.sleep(millis);
                victim.signal("CONT");
            }
            case CUT_PEERS, STALL_PEERS, CUT_ZOOKEEPER -> {
                Relay link = fault == Fault.CUT_ZOOKEEPER ? victim.toZooKeeper : victim.fromPeers;
                if (fault == Fault.STALL_PEERS
                        || (fault == Fault.CUT_ZOOKEEPER && random.nextBoolean())) {
                    link.stall();
                } else {
                    link.cut();
                }
                Thread.sleep(millis);
                link.heal();
            }
            case RESTART_ZOOKEEPER -> {
                zooKeeper.stop();
                Thread.sleep(millis / 2);
                zooKeeper.restart();
            }
        }
    }

    /// Sends one batch, and after a failure mostly again, to any replica. Every other batch has a
    /// token.
    private void insert(Server first, Random random) {
        int batch = batches.incrementAndGet();
        String sql =
                "INSERT INTO t SETTINGS insert_quorum = 2, insert_quorum_timeout = 3000"
                        + (batch % 2 == 0
                                ? ", insert_deduplication_token = '" + batch + "'"
                                : ", insert_deduplicate = 1")
                        + " FORMAT CSV";
        byte[] rows =
                IntStream.range(0, ROWS_A_BATCH)
                        .mapToObj(n -> batch + "," + n + ",0\n")
                        .collect(Collectors.joining())
                        .getBytes(UTF_8);
        boolean inDoubt = false;
        Server server = first;
        do {
            try {
                var _ = server.client.send(sql, rows);
                acknowledged.add(batch);
                if (random.nextInt(10) > 0) {
                    return;
                }
            } catch (CoppiceException failure) {
                inDoubt |= note(failure);
            }
            server = servers.get(random.nextInt(servers.size()));
        } while (writing && random.nextInt(8) > 0);
        if (!inDoubt && !acknowledged.contains(batch)) {
            refused.add(batch);
        }
    }

    private void mutate(Random random) {
        try {
            var _ =
                    servers.get(random.nextInt(servers.size()))
                            .client
                            .ask(
                                    (random.nextBoolean() ? "UPDATE t SET" : "ALTER TABLE t UPDATE")
                                            + " flag = rand() % 1000 WHERE n = "
                                            + random.nextInt(ROWS_A_BATCH)
                                            + " SETTINGS replica_wait_timeout = 3");
        } catch (CoppiceException failure) {
            boolean _ = note(failure);
        }
        LockSupport.parkNanos(400_000_000);
    }

    /// Tells whether the statement may have happened.
    private boolean note(CoppiceException failure) {
        failures.merge(failure.code(), 1, Integer::sum);
        if (failure.code() == ErrorCode.LOGICAL_ERROR) {
            throw failure;
        }
        LockSupport.parkNanos(50_000_000);
        return failure.code() == ErrorCode.NETWORK_ERROR
                || failure.code() == ErrorCode.UNKNOWN_STATUS_OF_INSERT;
    }

    private void verify() throws IOException {
        Set<List<List<String>>> contents = new HashSet<>();
        for (Server server : servers) {
            server.sync();
            List<List<String>> stored =
                    server.client.ask(
                            "SELECT batch, count(), uniqExact(n), sum(flag) FROM t GROUP BY batch ORDER BY batch");
            String place = "seed " + SEED + ", replica " + server.name;
            assertThat(stored)
                    .as(place)
                    .allMatch(row ->
                            row.subList(1, 3)
                                    .equals(List.of("" + ROWS_A_BATCH, "" + ROWS_A_BATCH)));
            assertThat(stored.stream().map(row -> Integer.valueOf(row.getFirst())).toList())
                    .as(place)
                    .containsAll(acknowledged)
                    .noneMatch(refused::contains);
            assertThat(
                            server.client.ask(
                                    "SELECT batch, sum(rows) FROM totals GROUP BY batch ORDER BY batch"))
                    .as(place)
                    .isEqualTo(stored.stream().map(row -> row.subList(0, 2)).toList());
            assertThat(Files.readString(root.resolve(server.name + ".log")))
                    .as(place)
                    .doesNotContain("Exception");
            contents.add(stored);
        }
        assertThat(contents).hasSize(1);
        System.out.println(
                "Seed "
                        + SEED
                        + ": "
                        + acknowledged.size()
                        + " of "
                        + batches
                        + " batches acknowledged, "
                        + refused.size()
                        + " refused; errors "
                        + new TreeMap<>(failures));
    }
}
