package io.coppice.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.ErrorCode;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.spi.FileAccess;
import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// One failure at a time, at a chosen moment.
class ReplicaRecoveryTest extends ReplicaFixture {
    private static final String BRIEFLY = " SETTINGS replica_wait_timeout = 0.3";

    private static boolean isCommit(String request) {
        return request.contains("/intents/") && request.contains("/log/");
    }

    @Test
    void anInsertThatMissesItsQuorumLeavesNothing() {
        on(plainTable(), a, b);
        String insert = "INSERT INTO t SETTINGS insert_quorum = 'auto' VALUES (1)";
        b.fromPeers.cut();
        a.assertRefuses(insert, ErrorCode.TOO_FEW_LIVE_REPLICAS, "Nothing was changed");
        a.assertRefuses(
                "INSERT INTO t SETTINGS insert_quorum = 3 VALUES (1)",
                ErrorCode.TOO_FEW_LIVE_REPLICAS,
                "the only replicas of default.t are a, b");
        assertThat(a.synced(ALL) + b.synced(ALL)).isEmpty();
        b.fromPeers.heal();
        a.run(insert);
        assertThat(b.synced(ALL)).isEqualTo("1");
        a.stop();
        a.start();
        TestDatabase.await(() -> a.files("replicas").isEmpty());
    }

    @Test
    void aRetryIsNotAcknowledgedOnTheStrengthOfOneUnreachableCopy() {
        on(plainTable(), a, b);
        a.fromPeers.cut();
        String insert =
                "INSERT INTO t" + BRIEFLY + ", insert_deduplication_token = 'k'%s VALUES (1)";
        a.run(insert.formatted(", insert_quorum = 1"));
        b.assertRefuses(
                insert.formatted(", insert_quorum = 1"),
                ErrorCode.UNKNOWN_STATUS_OF_INSERT,
                "this replica");
        a.assertRefuses(
                insert.formatted(", insert_quorum = 2"),
                ErrorCode.UNKNOWN_STATUS_OF_INSERT,
                "2 replicas");
        a.assertRefuses(insert.formatted(""), ErrorCode.UNKNOWN_STATUS_OF_INSERT, "2 replicas");
        a.fromPeers.heal();
        on(insert.formatted(", insert_quorum = 2").replace("0.3", "30"), a, b);
        assertThat(b.value(ALL)).isEqualTo("1");
    }

    @Test
    void anInsertWaitsForASecondCopyWhileAnotherReplicaIsActive() throws IOException {
        on(plainTable(), a, b);
        b.fromPeers.cut();
        a.assertRefuses(
                "INSERT INTO t" + BRIEFLY + " VALUES (1)",
                ErrorCode.TOO_FEW_LIVE_REPLICAS,
                "set insert_quorum = 1");
        CompletableFuture<?> waiting =
                CompletableFuture.runAsync(
                        () -> a.run("INSERT INTO t VALUES (2)"),
                        work -> Thread.ofPlatform().start(work));
        TestDatabase.await(() -> !a.files("replicas").isEmpty());
        b.stop();
        waiting.join();
        b.fromPeers.heal();
        b.start().run("SYSTEM SYNC REPLICA t");

        inSession(a, "BEGIN", "INSERT INTO t SELECT 3", "COMMIT");
        a.fromPeers.cut();
        a.wipe();
        assertThat(b.synced(ALL)).isEqualTo("2 3");
    }

    @Test
    void aQuorumThatATableCannotGiveIsRefusedBeforeARowIsRead() {
        on(plainTable(), a, b);
        a.run(
                "CREATE TABLE plain (x Int32) ORDER BY x",
                "CREATE TABLE intake (x Int32) ENGINE = Null",
                "CREATE MATERIALIZED VIEW feed TO plain AS SELECT * FROM intake");
        a.assertRefuses(
                "INSERT INTO t SELECT throwIf(number = 0) FROM numbers(1) SETTINGS insert_quorum = 3",
                ErrorCode.TOO_FEW_LIVE_REPLICAS,
                "asks for 3 copies");
        for (String sql :
                List.of(
                        "INSERT INTO plain SELECT 1",
                        "INSERT INTO intake SELECT 1",
                        "CREATE TABLE made ORDER BY x AS SELECT 1 AS x")) {
            a.assertRefuses(
                    sql + " SETTINGS insert_quorum = 2",
                    ErrorCode.TOO_FEW_LIVE_REPLICAS,
                    "is not replicated");
        }
        a.run("INSERT INTO plain SETTINGS insert_quorum = 'auto' VALUES (7)");
        assertThat(a.value("SELECT * FROM plain")).isEqualTo("7");
    }

    @Test
    void theLogIsTrimmedAndPartsAreMergedThoughTheLeaderCannotFollow() throws Exception {
        on(plainTable() + " SETTINGS max_replicated_logs_to_keep = 4", a, b);
        a.await("SELECT is_leader FROM system.replicas", "1");
        Files.delete(a.directory.resolve("parts"));
        Files.createFile(a.directory.resolve("parts"));
        IntStream.range(0, 30).forEach(i -> b.run("INSERT INTO t VALUES (" + i + ")"));
        while (zooKeeper.nodes(path).stream().filter(node -> node.contains("/log/")).count() > 10) {
            Thread.sleep(20);
        }
        b.await("SELECT count() < 10, sum(rows) FROM system.parts", "1|30");
    }

    @Test
    void aLogThatIsTooLongToListIsTrimmed() throws Exception {
        a.run(plainTable(), "TRUNCATE t");
        a.stop();
        String log = zooKeeper.lengthenLog(path, 2, Integer.getInteger("coppice.entries", 10_500));
        a.start();
        while (zooKeeper.children(log) > 1000) {
            Thread.sleep(200);
        }
        a.run("INSERT INTO t VALUES (1)");
        assertThat(a.value(ALL)).isEqualTo("1");
    }

    @Test
    void aCommitWhoseAnswerIsLostIsSettled() {
        on(plainTable(), a, b);
        a.toZooKeeper.set(new Relay.Trap(ReplicaRecoveryTest::isCommit, true, () -> {}));
        a.run("INSERT INTO t VALUES (1)");
        a.toZooKeeper.set(
                new Relay.Trap(
                        ReplicaRecoveryTest::isCommit,
                        false,
                        () -> b.run("INSERT INTO t VALUES (3)")));
        a.assertRefuses(
                "INSERT INTO t VALUES (2)", ErrorCode.KEEPER_EXCEPTION, "Nothing was changed");
        assertThat(a.synced(ALL)).isEqualTo("1 3").isEqualTo(b.synced(ALL));
    }

    @Test
    void aDetachThatFailsLeavesNoCopyToAttach() {
        a.run(plainTable(), "INSERT INTO t VALUES (1)");
        a.toZooKeeper.set(new Relay.Trap(ReplicaRecoveryTest::isCommit, false, () -> {}));
        a.assertRefuses(
                "ALTER TABLE t DETACH PARTITION ALL",
                ErrorCode.KEEPER_EXCEPTION,
                "Nothing was changed");
        a.run("ALTER TABLE t DETACH PARTITION ALL", "ALTER TABLE t ATTACH PARTITION ALL");
        assertThat(a.value(ALL)).isEqualTo("1");
    }

    @Test
    void aDistributedTableGoesOnWithOneReplicaOfItsShard() {
        c.start()
                .run(
                        "CREATE CLUSTER main SHARD ('"
                                + a.fromPeers.address()
                                + "', '"
                                + b.fromPeers.address()
                                + "')");
        // The fixture would fill in the macro itself.
        var _ =
                Engines.rows(
                        c.engine(),
                        plainTable()
                                .replace("TABLE t", "TABLE t ON CLUSTER main")
                                .replace("{table}", "{table}/{shard}"));
        c.run("CREATE TABLE d (x Int32) ENGINE = Distributed(main, default, t, x)");
        c.run("INSERT INTO d SETTINGS insert_quorum = 2 VALUES (1), (2)");
        c.run("UPDATE t ON CLUSTER main SET x = x + 10");
        a.stop();
        c.assertRefuses(
                "INSERT INTO d SETTINGS insert_quorum = 2 VALUES (3)",
                ErrorCode.TOO_FEW_LIVE_REPLICAS,
                "must be on 2 replicas");
        c.run("INSERT INTO d VALUES (3)");
        assertThat(c.value("SELECT * FROM d ORDER BY x")).isEqualTo("3 11 12");
    }

    @Test
    void aReplicaThatStopsBetweenZooKeeperAndItsOwnCommitLosesNothing() {
        on(plainTable(), a, b);
        a.run("INSERT INTO t VALUES (0)");
        a.fromPeers.cut();
        a.toZooKeeper.set(new Relay.Trap(ReplicaRecoveryTest::isCommit, true, a.toZooKeeper::cut));
        a.assertRefuses(
                "INSERT INTO t"
                        + BRIEFLY
                        + ", insert_quorum = 1, insert_deduplicate = 1 VALUES (1)",
                ErrorCode.UNKNOWN_STATUS_OF_INSERT,
                "on all replicas or on none");
        assertThat(a.value(ALL)).isEqualTo("0");
        assertThat(a.value("SELECT is_readonly FROM system.replicas")).isEqualTo("1");
        a.assertRefuses(
                "INSERT INTO t VALUES (2)",
                ErrorCode.TABLE_IS_READ_ONLY,
                "no connection to ZooKeeper");
        a.toZooKeeper.heal();
        a.stop();
        a.fromPeers.heal();
        a.start().run("INSERT INTO t SETTINGS insert_deduplicate = 1 VALUES (1)");
        assertThat(a.synced(ALL)).isEqualTo("0 1").isEqualTo(b.synced(ALL));
    }

    @Test
    void anInsertWhoseOnlyHolderIsDownHoldsUpNoOther() {
        on(plainTable(), a, b, c.start());
        a.fromPeers.cut();
        a.run("INSERT INTO t SETTINGS insert_quorum = 1 VALUES (0)");
        a.stop();
        IntStream.rangeClosed(1, 6)
                .forEach(i -> c.run("INSERT INTO t SETTINGS insert_quorum = 2 VALUES (" + i + ")"));
        c.await("SELECT count() < 4, sum(rows) FROM system.parts", "1|6");
        b.assertRefuses(
                "DELETE FROM t WHERE x < 2" + BRIEFLY,
                ErrorCode.NO_REPLICA_HAS_PART,
                "which a wrote");
        b.assertRefuses(
                "SYSTEM DROP LOST PARTS FROM TABLE t",
                ErrorCode.TOO_FEW_LIVE_REPLICAS,
                "a: it is not active");
        a.fromPeers.heal();
        a.start();
        assertThat(b.rows("SYSTEM SYNC REPLICA t")).isEmpty();
        assertThat(b.rows("SYSTEM DROP LOST PARTS FROM TABLE t")).isEmpty();
        Stream.of(a, b, c)
                .forEach(server -> assertThat(server.synced(ALL)).isEqualTo("0 1 2 3 4 5 6"));
    }

    @Test
    void aWipedReplicaCatchesUpAndWhatOnlyItHadIsGivenUpOnRequest() throws IOException {
        on(plainTable(), a, b);
        a.run(
                "INSERT INTO t SETTINGS insert_quorum = 2 VALUES (1), (2)",
                "DELETE FROM t WHERE x = 2");
        a.fromPeers.cut();
        a.run("INSERT INTO t SETTINGS insert_quorum = 1, insert_deduplicate = 1 VALUES (3)");
        a.wipe();
        a.fromPeers.heal();
        inSession(a.start(), "SET replica_wait_timeout = 0.3", plainTable());
        a.assertRefuses(ALL, ErrorCode.ALL_REPLICAS_ARE_STALE, "has not fetched all rows");
        a.run(
                "DESCRIBE t",
                "CREATE VIEW v AS SELECT * FROM t",
                "CREATE TABLE sink (x Int32) ENGINE = Null",
                "CREATE MATERIALIZED VIEW m TO sink AS SELECT * FROM t");
        a.assertRefuses("SELECT * FROM v", ErrorCode.ALL_REPLICAS_ARE_STALE, "is new");
        assertThat(b.value("SYSTEM DROP LOST PARTS FROM TABLE t")).startsWith("all|1|a|");
        assertThat(a.synced(ALL)).isEqualTo("1");
        b.run("INSERT INTO t SETTINGS insert_deduplicate = 1 VALUES (3)");
        assertThat(a.synced(ALL)).isEqualTo("1 3");
    }

    @Test
    void noRewriteLeavesRowsOnFewerReplicas() {
        on(plainTable(), a, b);
        a.run("SYSTEM STOP MERGES");
        IntStream.range(0, 4)
                .forEach(i -> a.run("INSERT INTO t SETTINGS insert_quorum = 2 VALUES (" + i + ")"));
        b.run("SYSTEM SYNC REPLICA t");
        b.stop();
        a.await("SELECT active_replicas FROM system.replicas", "1");
        a.assertRefuses(
                "OPTIMIZE TABLE t", ErrorCode.TOO_FEW_LIVE_REPLICAS, "must be on 2 replicas");
        IntStream.range(4, 10).forEach(i -> a.run("INSERT INTO t VALUES (" + i + ")"));
        a.run("SYSTEM START MERGES");
        a.await("SELECT countIf(level = 0), sum(rows) FROM system.parts", "4|10");
        a.assertRefuses("DROP TABLE t", ErrorCode.TOO_FEW_LIVE_REPLICAS, "rows that no other has");

        a.run("SYSTEM DROP REPLICA 'b' FROM TABLE t", "OPTIMIZE TABLE t");
        b.start()
                .assertRefuses(
                        "INSERT INTO t VALUES (10)",
                        ErrorCode.TABLE_IS_READ_ONLY,
                        "has been dropped");
        assertThat(b.value(ALL)).isEqualTo("0 1 2 3");
        b.run("DROP TABLE t", plainTable());
        assertThat(b.synced("SELECT count() FROM t")).isEqualTo("10");
        a.assertRefuses(
                "SYSTEM DROP REPLICA 'b' FROM TABLE t", ErrorCode.BAD_ARGUMENTS, "is active");
    }

    @Test
    void theInputsOfALostRewriteAreKept() throws IOException {
        on(plainTable(), a, b, c.start());
        a.run("INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)");
        c.run("SYSTEM SYNC REPLICA t");
        c.stop();
        a.run("OPTIMIZE TABLE t");
        a.wipe();
        b.wipe();
        c.start()
                .run(
                        "SYSTEM DROP REPLICA 'a' FROM TABLE t",
                        "SYSTEM DROP REPLICA 'b' FROM TABLE t");
        assertThat(c.value(ALL)).isEqualTo("1 2");
        c.run("SYSTEM DROP LOST PARTS FROM TABLE t", "ALTER TABLE t ATTACH PARTITION ALL");
        assertThat(c.value(ALL)).isEqualTo("1 2");
    }

    @Test
    void aReplicaBehindTheTrimmedLogCatchesUp() throws Exception {
        String create = plainTable() + " SETTINGS max_replicated_logs_to_keep = 3";
        on(create, a, b, c.start());
        a.run("INSERT INTO t VALUES (-1), (-2)");
        b.run("SYSTEM SYNC REPLICA t");
        b.stop();
        a.run("DELETE FROM t WHERE x = -2", "ALTER TABLE t ADD COLUMN y Int8 DEFAULT 1");
        IntStream.range(0, 30)
                .forEach(i ->
                        a.run(
                                "INSERT INTO t (x) SETTINGS insert_deduplicate = 1 VALUES ("
                                        + i
                                        + ")"));
        while (zooKeeper.nodes(path).stream()
                        .filter(node -> node.matches(".*/(log|chunks)/.*"))
                        .count()
                > 7) {
            Thread.sleep(20);
        }
        b.start().run("INSERT INTO t (x) VALUES (30)");
        b.run(
                "SYSTEM SYNC REPLICA t",
                "INSERT INTO t (x) SETTINGS insert_deduplicate = 1 VALUES (0)");
        assertThat(b.value("SELECT count(), min(x), sum(y) FROM t")).isEqualTo("32|-1|32");
    }

    @Test
    void aDamagedPartIsFetchedAgainAndNeverPassedOn() throws IOException {
        on(plainTable(), a, b);
        a.run(
                "SYSTEM STOP MERGES",
                "INSERT INTO t SETTINGS insert_quorum = 2 SELECT intHash32(number) % 1000000 FROM numbers(5000)",
                "DELETE FROM t WHERE x % 100 = 0");
        String sum = "SELECT sum(x % 1000) FROM t";
        String expected = a.value(sum);

        damage(b);
        assertThatThrownBy(() -> b.run(sum)).hasMessageContaining("damaged");
        assertThat(b.synced(sum)).isEqualTo(expected);

        damage(a);
        c.start().run(plainTable());
        assertThat(c.synced(sum)).isEqualTo(expected);
        assertThat(a.synced(sum)).isEqualTo(expected);

        b.stop();
        Files.delete(b.files("parts").getFirst());
        b.start().run("CHECK TABLE t");
        assertThat(b.synced(sum)).isEqualTo(expected);
    }

    private static void damage(ReplicaServer server) throws IOException {
        server.stop();
        Path part = server.files("parts").getFirst();
        byte[] bytes = Files.readAllBytes(part);
        bytes[bytes.length / 2] ^= 1;
        Files.write(part, bytes);
        server.start().run("SYSTEM STOP MERGES");
        server.await("SELECT is_readonly FROM system.replicas", "0");
    }

    @Test
    void anInsertWithTheColumnsOfBeforeIsRefused() {
        on("CREATE TABLE t (x Int32, y Int32)" + engine("") + ") ORDER BY x", a, b);

        try (EngineSession session = b.engine().newSession(FileAccess.anywhere())) {
            execute(session, "BEGIN");
            execute(session, "INSERT INTO t SELECT 0, 0");
            a.run("ALTER TABLE t MODIFY COLUMN y String");
            assertThatThrownBy(() -> execute(session, "COMMIT"))
                    .hasMessageContaining("changed the columns");
        }
        assertThat(b.synced(ALL)).isEmpty();
    }
}
