package io.coppice.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.error.ErrorCode;
import org.junit.jupiter.api.Test;

/// A Distributed table over replicated ones: `a` and `b` are one shard, and `c` the other.
class ReplicatedShardsTest extends ReplicaFixture {
    private void createTables() {
        c.start();
        c.run(
                "CREATE CLUSTER main SHARD ('%s', '%s'), SHARD ('%s')"
                        .formatted(
                                a.fromPeers.address(),
                                b.fromPeers.address(),
                                c.fromPeers.address()));
        // The fixture would fill in the replica's name itself.
        Engines.rows(
                c.engine(),
                "CREATE TABLE t ON CLUSTER main (k Int32, v Int32) ENGINE = ReplicatedMergeTree('"
                        + path
                        + "/{shard}', '{replica}') ORDER BY k");
        c.run("CREATE TABLE d ENGINE = Distributed(main, default, t, k)");
    }

    @Test
    void equalInsertsAreAllStoredAndOneThatGoesToTwoReplicasOnce() {
        createTables();
        on("INSERT INTO d VALUES (0, 1), (1, 1)", c, c);
        a.fromPeers.set(new Relay.Trap(request -> request.contains("INSERT INTO"), true, () -> {}));
        c.run("INSERT INTO d VALUES (2, 1)");
        assertThat(b.synced(ALL)).isEqualTo("0|1 0|1 2|1").isEqualTo(a.synced(ALL));
        assertThat(c.value("EXPLAIN ANALYZE SELECT * FROM d WHERE k = 1"))
                .contains("1 skipped, 1 read");
    }

    @Test
    void aRetryAfterADeleteIsANewInsert() {
        createTables();
        String insert = "INSERT INTO d VALUES (0, 1), (1, 1)";
        c.fromPeers.cut();
        c.assertRefuses(insert, ErrorCode.NETWORK_ERROR, "It succeeded on");
        c.assertRefuses(insert, ErrorCode.NETWORK_ERROR, "It succeeded on");
        assertThat(b.synced(ALL)).isEqualTo("0|1");
        b.run("DELETE FROM t WHERE k = 0");
        c.fromPeers.heal();
        c.run(insert);
        assertThat(b.synced(ALL) + " " + c.value(ALL)).isEqualTo("0|1 1|1");
    }

    @Test
    void aReplicaThatIsBehindAnswersOnlyIfNoOtherCan() {
        createTables();
        c.run("INSERT INTO d VALUES (0, 1)");
        a.run("SYSTEM SYNC REPLICA t");
        a.stop();
        b.run("INSERT INTO t VALUES (2, 1)");
        a.toZooKeeper.cut();
        a.start();
        assertThat(c.value("SELECT k FROM d ORDER BY k")).isEqualTo("0 2");
        b.stop();
        assertThat(c.value("SELECT k FROM d ORDER BY k")).isEqualTo("0");
    }

    @Test
    void aQuorumThatOneShardCannotGiveIsRefusedOnAll() {
        createTables();
        c.assertRefuses(
                "INSERT INTO d SETTINGS insert_quorum = 2 VALUES (0, 1), (1, 1)",
                ErrorCode.TOO_FEW_LIVE_REPLICAS,
                "Shard 2");
        assertThat(c.value("SELECT count() FROM d")).isEqualTo("0");
    }

    @Test
    void eachShardTakesAChangeOnceAndOutlivesAReplica() {
        createTables();
        c.run(
                "INSERT INTO d SETTINGS insert_deduplicate = 1 VALUES (0, 1), (1, 1)",
                "INSERT INTO d SETTINGS insert_deduplicate = 1 VALUES (0, 1), (1, 1)",
                "INSERT INTO d SETTINGS insert_deduplicate = 1 VALUES (0, 1), (3, 1)",
                "ALTER TABLE t ON CLUSTER main UPDATE v = v + 1 WHERE 1");
        assertThat(b.synced(ALL)).isEqualTo("0|2 0|2");
        a.stop();
        c.run("INSERT INTO d VALUES (2, 5)");
        assertThat(c.value("SELECT * FROM d ORDER BY k")).isEqualTo("0|2 0|2 1|2 2|5 3|2");
        assertThat(a.start().synced(ALL)).isEqualTo("0|2 0|2 2|5");

        a.toZooKeeper.cut();
        a.await("SELECT is_readonly FROM system.replicas", "1");
        b.run(
                "CREATE CLUSTER pair SHARD ('%s', '%s')"
                        .formatted(a.fromPeers.address(), b.fromPeers.address()),
                "DELETE FROM t ON CLUSTER pair WHERE k = 2 SETTINGS mutations_sync = 1");
        assertThat(b.value(ALL)).isEqualTo("0|2 0|2");

        b.run(
                "CREATE TABLE intake ON CLUSTER pair (k Int32, v Int32) ENGINE = Null",
                "CREATE MATERIALIZED VIEW feed ON CLUSTER pair TO t AS SELECT * FROM intake",
                "CREATE TABLE e ENGINE = Distributed(pair, default, intake)");
        b.assertRefuses(
                "INSERT INTO e VALUES (4, 4)", ErrorCode.NOT_IMPLEMENTED, "feeds a table that is");
    }
}
