package io.coppice.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.cluster.peer.Address;
import io.coppice.cluster.peer.Node;
import io.coppice.cluster.peer.Peers;
import io.coppice.cluster.peer.Trust;
import io.coppice.cluster.replica.copy.Standing;
import io.coppice.cluster.replica.keeper.Roster;
import io.coppice.cluster.replica.log.SharedFile;
import io.coppice.cluster.replica.transfer.Calls;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.network.Endpoint;
import io.coppice.engine.session.Engine;
import io.coppice.server.tls.PemFiles;
import io.coppice.storage.table.Snapshot;
import io.coppice.testing.Postgres;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// What replicated tables do while nothing fails.
class ReplicationTest extends ReplicaFixture {
    @Test
    void anyReplicaTakesInsertsAndOneMerges() {
        on(plainTable(), a, b);
        for (int i = 0; i < 12; i++) {
            (i % 2 == 0 ? a : b).run("INSERT INTO t VALUES (" + i + ")");
        }
        for (ReplicaServer server : List.of(a, b)) {
            assertThat(server.synced("SELECT count(), sum(x) FROM t")).isEqualTo("12|66");
            server.await(
                    "SELECT count() < 4, sum(rows), countIf(part_type = 'Memory') FROM system.parts",
                    "1|12|0");
        }
        String state =
                "SELECT replica_name, zookeeper_path, is_leader, is_readonly, total_replicas, active_replicas, last_exception FROM system.replicas";
        a.await(state, "a|" + path + "/default/t|1|0|2|2|");
        b.await(state, "b|" + path + "/default/t|0|0|2|2|");
    }

    @Test
    void eachReplicaBuildsDeclaredIndexesAndThoseThatItsOwnQueriesNeed() {
        on(
                "CREATE TABLE t (x UInt32, s String, id String, INDEX words s TYPE text(tokenizer = splitByNonAlpha))"
                        + engine("")
                        + ") ORDER BY x SETTINGS index_granularity = 64",
                a,
                b);
        a.run(
                "INSERT INTO t SELECT number, toString(number), hex(SHA256(toString(number))) FROM numbers(5000)");
        for (int i = 0; i < 3; i++) {
            assertThat(b.synced("SELECT x FROM t WHERE id = hex(SHA256('" + i + "'))"))
                    .isEqualTo("" + i);
        }
        b.await("SELECT expression, status FROM system.self_tuning", "id|ready");
        b.await("SELECT data_compressed_bytes > 0 FROM system.data_skipping_indices", "1");
        assertThat(a.value("SELECT count() FROM system.self_tuning")).isEqualTo("0");

        a.run("ALTER TABLE t DELETE WHERE x = 1");
        b.await("SELECT status, (SELECT count() FROM t) FROM system.self_tuning", "ready|4999");
        assertThat(
                        b.value(
                                "SELECT sum(x) FROM t WHERE id IN (hex(SHA256('1')), hex(SHA256('2'))) OR hasToken(s, '4000')"))
                .isEqualTo("4002");
    }

    @Test
    void everyChangeHasTheResultOfAPlainTableOnAllReplicas() {
        String columns = "(p Int32, x Int32, s String)";
        String keys = " PARTITION BY p ORDER BY x";
        on("CREATE TABLE t " + columns + engine("") + ")" + keys, a, b);
        a.run("CREATE TABLE model " + columns + keys);
        int turn = 0;
        for (String sql :
                List.of(
                        "INSERT INTO # SELECT number % 5, number, toString(number) FROM numbers(1000)",
                        "DELETE FROM # WHERE x % 7 = 0",
                        "UPDATE # SET s = 'u', x = x + 5000 WHERE x % 11 = 0",
                        "ALTER TABLE # DELETE WHERE x % 13 = 0",
                        "ALTER TABLE # UPDATE s = 'v' WHERE x < 100",
                        "ALTER TABLE # ADD COLUMN n Int16 DEFAULT 3",
                        "INSERT INTO # (p, x) VALUES (1, -1)",
                        "ALTER TABLE # ADD COLUMN d Int64 DEFAULT x * 2, RENAME COLUMN s TO text",
                        "ALTER TABLE # MODIFY COLUMN n String",
                        "ALTER TABLE # ADD INDEX i text TYPE bloom_filter, MATERIALIZE INDEX i",
                        "ALTER TABLE # DROP COLUMN d",
                        "ALTER TABLE # DROP PARTITION 2",
                        "ALTER TABLE # DETACH PARTITION 3",
                        "OPTIMIZE TABLE # FINAL",
                        "ALTER TABLE # ATTACH PARTITION 3",
                        "ALTER TABLE # ADD COLUMN m Int64 MATERIALIZED x + 1, ADD COLUMN twice ALIAS m * 2, ADD CONSTRAINT c CHECK twice < 99999",
                        "ALTER TABLE # REPLACE PARTITION 1 FROM model",
                        "ALTER TABLE # ATTACH PARTITION 1 FROM model",
                        "OPTIMIZE TABLE # FINAL DEDUPLICATE",
                        "ALTER TABLE # MODIFY ORDER BY (x, m)",
                        "ALTER TABLE # MODIFY COLUMN n TTL toDateTime(p)",
                        "ALTER TABLE # MATERIALIZE TTL",
                        "ALTER TABLE # CLUSTER BY hilbert(x, text)",
                        "INSERT INTO # SELECT 4, number, 'w', 'z' FROM numbers(500)",
                        "ALTER TABLE # RECLUSTER",
                        "ALTER TABLE # MODIFY TTL toDateTime(p) DELETE WHERE x % 2 = 0",
                        "TRUNCATE #")) {
            ((turn++ % 2 == 0 || sql.contains("model")) ? a : b).run(sql.replace("#", "t"));
            a.run(sql.replace("#", "model"));
            for (ReplicaServer server : List.of(a, b)) {
                // Only inserts return before all replicas show them.
                assertThat(
                                sql.matches("INSERT.*|.*ATTACH.*")
                                        ? server.synced(ALL)
                                        : server.value(ALL))
                        .as(sql)
                        .isEqualTo(a.value("SELECT * FROM model ORDER BY ALL"));
            }
            assertThat(b.value("SHOW CREATE TABLE t").replace("\\'b\\'", "\\'a\\'"))
                    .isEqualTo(a.value("SHOW CREATE TABLE t"));
        }
    }

    @Test
    void eachReplicaBuildsItsOwnProjections() {
        on(plainTable(), a, b);
        a.run(
                "INSERT INTO t SELECT number FROM numbers(100000)",
                "ALTER TABLE t ADD PROJECTION p (SELECT x % 3, count() GROUP BY x % 3), MATERIALIZE PROJECTION p");
        b.run("INSERT INTO t SELECT number FROM numbers(100000)");
        a.run("DELETE FROM t WHERE x = 0", "OPTIMIZE TABLE t FINAL");
        for (ReplicaServer server : List.of(a, b)) {
            server.await(
                    "SELECT sum(rows) = 3 * count(), sum(parent_rows) > 99998 FROM system.projection_parts",
                    "1|1");
            assertThat(
                            server.synced(
                                    "SELECT count() FROM t WHERE x % 3 = 0 SETTINGS force_optimize_projection = 1"))
                    .isEqualTo(
                            server.value(
                                    "SELECT countIf(x % 3 = 0) FROM t SETTINGS use_data_skipping = 0"));
        }
    }

    @Test
    void whatIsRandomIsDrawnOnceAndManyMarksBecomeARewrite() {
        on("CREATE TABLE t (x Int32, r UInt32 DEFAULT rand())" + engine("") + ") ORDER BY x", a, b);
        a.run("SYSTEM STOP MERGES", "INSERT INTO t (x) SELECT number FROM numbers(2400000)");
        b.run("DELETE FROM t WHERE rand() % 4 = 0");
        assertThat(a.value("SELECT sum(rows) FROM system.parts"))
                .isEqualTo(a.value("SELECT count() FROM t"));
        String sums = "SELECT count(), sum(x), sum(r) FROM t";
        assertThat(a.value(sums)).isEqualTo(b.value(sums)).startsWith("1");
    }

    @Test
    void reducersSeeInsertsInOneOrder() {
        on("CREATE TABLE t (k Int32, v Int32)" + engine("Replacing") + ") ORDER BY k", a, b);
        on(
                "CREATE TABLE signs (k Int32, v Int32, sign Int8)"
                        + engine("Collapsing")
                        + ", sign) ORDER BY k",
                a,
                b);
        a.run("SYSTEM STOP MERGES");
        a.engine().services().store().skipIdsTo(1_000_000);
        a.run("INSERT INTO t VALUES (1, 1), (2, 1)", "INSERT INTO signs VALUES (1, 1, 1)");
        b.run("INSERT INTO t VALUES (1, 2)", "INSERT INTO signs VALUES (1, 1, -1), (1, 2, 1)");
        for (String sql : List.of("SYSTEM SYNC REPLICA #", "OPTIMIZE TABLE # FINAL")) {
            for (ReplicaServer server : List.of(a, b)) {
                server.run(sql.replace("#", "t"), sql.replace("#", "signs"));
                assertThat(server.value("SELECT * FROM t FINAL ORDER BY k")).isEqualTo("1|2 2|1");
                assertThat(server.value("SELECT * FROM signs FINAL")).isEqualTo("1|2|1");
            }
        }

        b.run("BACKUP TABLE t TO File('old')");
        b.assertRefuses(
                "RESTORE TABLE t AS u FROM File('old')",
                ErrorCode.NOT_IMPLEMENTED,
                "restore_replicated_as_plain");
        inSession(
                b, "SET restore_replicated_as_plain = 1", "RESTORE TABLE t AS u FROM File('old')");
        b.run("INSERT INTO u VALUES (1, 3)");
        assertThat(b.value("SELECT * FROM u FINAL ORDER BY k")).isEqualTo("1|3 2|1");
        assertThat(b.value("SELECT engine FROM system.tables WHERE name = 'u'"))
                .isEqualTo("ReplacingMergeTree");
    }

    @Test
    void aRetryIsStoredOnceOnWhicheverReplicaItLands() {
        on(plainTable(), a, b);
        on("INSERT INTO t SETTINGS insert_deduplicate = 1 VALUES (1), (2)", a, b, a);
        a.run("INSERT INTO t SETTINGS insert_deduplication_token = 'k' VALUES (3)");
        b.run("INSERT INTO t SETTINGS insert_deduplication_token = 'k' VALUES (4)");
        assertThat(b.value(ALL)).isEqualTo("1 2 3");
        b.run(
                "INSERT INTO t SETTINGS insert_deduplication_token = 'other' VALUES (3)",
                "INSERT INTO t VALUES (1), (2)");
        on(
                "INSERT INTO t SELECT number + 10 FROM numbers(100000) SETTINGS max_threads = 1, insert_deduplicate = 1",
                a);
        on(
                "INSERT INTO t SELECT number + 10 FROM numbers(100000) SETTINGS insert_deduplicate = 1",
                b);
        assertThat(a.synced("SELECT count() FROM t")).isEqualTo("100006");
        for (String reload : List.of("TRUNCATE t", "ALTER TABLE t DROP PARTITION ID 'all'")) {
            a.run(reload);
            b.run("INSERT INTO t SETTINGS insert_deduplicate = 1 VALUES (1), (2)");
            assertThat(a.synced(ALL)).isEqualTo("1 2");
        }
    }

    @Test
    void equalInsertsAreAllStored() {
        on(plainTable(), a, b);
        on("CREATE TABLE total (n UInt64)" + engine("") + ") ORDER BY n", a, b);
        on("CREATE MATERIALIZED VIEW feed TO total AS SELECT count() AS n FROM t", a, b);
        on("INSERT INTO t VALUES (1), (2)", a, b, a);
        a.run(
                "DELETE FROM t WHERE x = 1",
                "INSERT INTO t VALUES (1), (2)",
                "SYSTEM SYNC REPLICA total");
        assertThat(b.synced(ALL)).isEqualTo("1 2 2 2 2");
        assertThat(a.value("SELECT sum(n) FROM total")).isEqualTo("8");
    }

    @Test
    void updatesFromAllReplicasAtOnceLoseNone() {
        on("CREATE TABLE t (k Int32, n Int32)" + engine("") + ") ORDER BY k", a, b);
        a.run("INSERT INTO t VALUES (0, 0)");
        Stream.of(a, b, a, b)
                .map(server ->
                        CompletableFuture.runAsync(
                                () -> {
                                    for (int i = 0; i < 8; i++) {
                                        server.run(
                                                "UPDATE t SET n = n + 1 WHERE k = 0",
                                                "INSERT INTO t VALUES (1, 1)");
                                    }
                                },
                                work -> Thread.ofPlatform().start(work)))
                .toList()
                .forEach(CompletableFuture::join);
        for (ReplicaServer server : List.of(a, b)) {
            assertThat(server.synced("SELECT k, count(), sum(n) FROM t GROUP BY k ORDER BY k"))
                    .isEqualTo("0|1|32 1|32|32");
        }
    }

    @Test
    void theLeaderExpiresRowsForAll() {
        on(
                "CREATE TABLE t (at DateTime)"
                        + engine("")
                        + ") ORDER BY at TTL at + INTERVAL 1 DAY",
                a,
                b);
        b.run("INSERT INTO t VALUES ('2001-01-01 00:00:00'), ('2101-01-01 00:00:00')");
        b.await("SELECT toYear(at) FROM t", "2101");
    }

    @Test
    void viewsAndBlocksCommitWholeOrAreRefused() {
        on(plainTable(), a, b);
        on(
                "CREATE MATERIALIZED VIEW total"
                        + engine("Summing")
                        + ") ORDER BY k AS SELECT 0 AS k, sum(x) AS s FROM t",
                a,
                b);
        on("CREATE TABLE inlet (x Int32) ENGINE = Null", a, b);
        on("CREATE MATERIALIZED VIEW pipe TO t AS SELECT x FROM inlet", a, b);
        on("INSERT INTO t VALUES (1)", a, b);
        on("INSERT INTO inlet SETTINGS insert_deduplication_token = 'k' VALUES (2)", a, b);
        inSession(
                b,
                "BEGIN",
                "INSERT INTO t SELECT 4",
                "DELETE FROM t WHERE x = 1",
                "COMMIT",
                "BEGIN",
                "TRUNCATE t",
                "ROLLBACK");
        a.run("SYSTEM SYNC REPLICA total", "CREATE TABLE own (x Int32) ORDER BY x");
        assertThat(a.synced(ALL)).isEqualTo("2 4");
        assertThat(a.value("SELECT sum(s) FROM total")).isEqualTo("8");

        a.assertRefuses(
                "CREATE MATERIALIZED VIEW v TO own AS SELECT x FROM t",
                ErrorCode.NOT_IMPLEMENTED,
                "Make both replicated");
        assertThatThrownBy(() ->
                        inSession(
                                a,
                                "BEGIN",
                                "INSERT INTO t SELECT 8",
                                "INSERT INTO own SELECT 8",
                                "COMMIT"))
                .hasMessageContaining("Nothing was changed");
        for (String family : List.of("", "Summing")) {
            a.assertRefuses(
                    "CREATE TABLE u" + engine(family) + ") ORDER BY x AS SELECT 1 AS x, 1 AS y",
                    ErrorCode.NOT_IMPLEMENTED,
                    "each replica would add the rows again");
        }
        assertThat(a.value(ALL) + "," + a.value("SELECT count() FROM own")).isEqualTo("2 4,0");
    }

    @Test
    void creationChecksItsNamesAndTheDefinition() {
        a.run(
                plainTable(),
                "ALTER TABLE t ADD COLUMN gone Int8, ADD COLUMN y Int8, DROP COLUMN gone",
                "INSERT INTO t VALUES (1, 2)");
        b.assertRefuses(plainTable(), ErrorCode.METADATA_MISMATCH, "`y` Int8");
        String altered = plainTable().replace("x Int32", "x Int32, y Int8");
        b.assertRefuses(
                altered.replace("{replica}", "a"),
                ErrorCode.REPLICA_ALREADY_EXISTS,
                "is active at");
        a.assertRefuses("CREATE TABLE u AS t", ErrorCode.REPLICA_ALREADY_EXISTS, "on this server");
        for (String bad :
                List.of(
                        "",
                        "'/p'",
                        "'/p', 1",
                        "'p', 'r'",
                        "'/p/../q', 'r'",
                        "'/zookeeper/p', 'r'",
                        "'/p', 'r/s'",
                        "'/p', ''",
                        "'/p', 'r', x",
                        "'/{uuid}', 'r'")) {
            b.assertRefuses(
                    "CREATE TABLE u (x Int8) ENGINE = ReplicatedMergeTree(" + bad + ") ORDER BY x",
                    ErrorCode.BAD_ARGUMENTS,
                    " ");
        }
        b.assertRefuses(
                altered.replace("{replica}", "{shard}"), ErrorCode.BAD_ARGUMENTS, "ON CLUSTER");
        b.run(altered, "INSERT INTO t VALUES (3, 4)");
        assertThat(b.value(ALL)).isEqualTo("1|2 3|4").isEqualTo(a.synced(ALL));
    }

    @Test
    void namesAreEachServersOwnAndTheLastReplicaTakesTheTableAlong() throws Exception {
        on(plainTable(), a, b);
        a.run(
                "CREATE DATABASE other",
                "RENAME TABLE t TO other.u",
                "INSERT INTO other.u VALUES (1)",
                "ALTER TABLE other.u ADD COLUMN y Int8",
                "INSERT INTO other.u VALUES (2, 2)",
                "DROP DATABASE other");
        assertThat(b.synced(ALL)).isEqualTo("1|0 2|2");
        b.await("SELECT total_replicas, is_leader FROM system.replicas", "1|1");
        b.assertRefuses(
                "ALTER TABLE t MODIFY SETTING history_retention = '1 day'",
                ErrorCode.NOT_IMPLEMENTED,
                "not replicated");
        b.run("CREATE TABLE alone CLONE t", "DROP TABLE t", "INSERT INTO alone VALUES (3, 3)");
        assertThat(b.value("SELECT sum(x) FROM alone")).isEqualTo("6");
        b.assertRefuses("UNDROP TABLE t", ErrorCode.UNKNOWN_TABLE, "Replicated");
        assertThat(zooKeeper.nodes(path + "/default/t")).isEmpty();
        assertThat(b.files("replicas")).isEmpty();
        assertThat(b.engine().services().store().peek().state()).isEmpty();
        a.run(plainTable());
        assertThat(a.value(ALL)).isEmpty();
    }

    @Test
    void aProcessWithoutZooKeeperReadsAndChangesNothing() {
        a.run(plainTable(), "SYSTEM STOP MERGES");
        IntStream.range(0, 6).forEach(i -> a.run("INSERT INTO t VALUES (" + i + ")"));
        a.stop();
        for (Function<Path, Engine> opening :
                List.<Function<Path, Engine>>of(
                        Engine::open, path -> Engines.open(path, Node.alone()))) {
            try (Engine engine = opening.apply(a.directory)) {
                for (String sql :
                        List.of(
                                "INSERT INTO t SELECT 9",
                                "DELETE FROM t WHERE x = 1",
                                "UPDATE t SET x = 1",
                                "TRUNCATE t",
                                "OPTIMIZE TABLE t",
                                "ALTER TABLE t ADD COLUMN y Int8",
                                "ALTER TABLE t DETACH PARTITION ALL",
                                "RENAME TABLE t TO u",
                                "DROP TABLE t",
                                "DROP DATABASE default",
                                "CREATE OR REPLACE TABLE t (x int)",
                                "CREATE TABLE u AS t")) {
                    assertThatThrownBy(() -> Engines.rows(engine, sql))
                            .as(sql)
                            .hasMessageContaining("--zookeeper");
                }
                engine.settle();
                assertThat(Engines.rows(engine, "SELECT count(), uniqExact(_part) FROM t"))
                        .containsExactly("6|6");
            }
        }
    }

    @Test
    void replicasSpeakTlsAndKeepStrangersOut() throws Exception {
        Postgres.run(
                new ProcessBuilder(
                                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=replica -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
                                        .split(" ", -1))
                        .directory(root.toFile()));
        for (ReplicaServer server : List.of(a, b)) {
            server.stop();
            server.credentials = "coppice:se@cret@";
            server.peers = new Peers(Trust.in(root.resolve("certificate.pem")));
            server.endpoint =
                    new Endpoint(
                            server.endpoint.address(),
                            0,
                            PemFiles.read(
                                    root.resolve("certificate.pem"), root.resolve("key.pem")));
            server.start().run(plainTable());
        }
        a.run("INSERT INTO t SETTINGS insert_quorum = 2 VALUES (1)");
        assertThat(b.synced(ALL)).isEqualTo("1");

        c.start().assertRefuses(plainTable(), ErrorCode.ACCESS_DENIED, "same user and password");
        assertThatThrownBy(() -> zooKeeper.nodes(path)).hasMessageContaining("NoAuth");
        Snapshot state = a.engine().services().store().peek();
        String generation =
                Standing.in(state, state.table("default", "t").id()).orElseThrow().generation();
        Roster.Member target =
                new Roster.Member(
                        "a",
                        new Roster.Report("", 0, 0),
                        Optional.of(Address.of(a.fromPeers.address())),
                        0);
        List<SharedFile> files =
                List.of(new SharedFile("k", "a", "all", 0, 1, 1, Instant.EPOCH, "00"));
        assertThatThrownBy(() ->
                        new Calls(a.peers, generation, "b", () -> "a guess").lacking(target, files))
                .hasMessageContaining("not signed");
        assertThatThrownBy(() ->
                        a.peers.call(
                                target.address().orElseThrow(),
                                "replica",
                                null,
                                new byte[3],
                                Duration.ofMinutes(1)))
                .hasMessageContaining("not signed");
    }
}
