package io.coppice.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.cluster.peer.Peers;
import io.coppice.cluster.peer.Trust;
import io.coppice.engine.network.Endpoint;
import io.coppice.server.tls.PemFiles;
import io.coppice.testing.Postgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.net.ssl.SSLSocketFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Defining clusters, changing them, and what happens when servers are down.
@Timeout(600)
class ClusterTest {
    @TempDir Path directory;
    private Shards shards;

    @BeforeEach
    void start() {
        shards = new Shards(directory, 3, Endpoint.loopback(0), Peers.PLAIN);
    }

    @AfterEach
    void stop() {
        shards.close();
    }

    private void create(String cluster, String key) {
        shards.run(
                "CREATE CLUSTER c " + cluster,
                "CREATE TABLE t ON CLUSTER c (n Int64, day date DEFAULT '0001-01-01')",
                "CREATE TABLE d ON CLUSTER c AS t ENGINE = Distributed(c, currentDatabase(), t, "
                        + key
                        + ")");
    }

    @Test
    void shardsComputeColumnsSampleAndReadTheirOwnDictionaries() {
        shards.run(
                "CREATE CLUSTER c " + shards.each(),
                "CREATE TABLE t ON CLUSTER c (n UInt8, twice UInt16 MATERIALIZED n * 2, next ALIAS twice + 1) ORDER BY n SAMPLE BY n",
                "CREATE TABLE d ON CLUSTER c AS t ENGINE = Distributed(c, currentDatabase(), t, n)",
                "CREATE DICTIONARY names ON CLUSTER c (k UInt64, name String) PRIMARY KEY k SOURCE(CLICKHOUSE(QUERY 'SELECT number AS k, hex(k) AS name FROM numbers(2)')) LAYOUT(FLAT())",
                "INSERT INTO d SELECT number FROM numbers(256)");
        assertThat(
                        shards.on(
                                1,
                                "SELECT *, next, dictGet(names, 'name', n) FROM d SAMPLE 0.5 WHERE dictHas(names, n) ORDER BY n SETTINGS limit = 1, offset = 1"))
                .containsExactly("1|3|01");
        assertThat(shards.on(1, "SELECT count() FROM d SAMPLE 0.5")).containsExactly("128");
    }

    @Test
    void shardsReadTheirOwnProjections() {
        shards.run(
                "CREATE CLUSTER c " + shards.each(),
                "CREATE TABLE t ON CLUSTER c (n UInt32, PROJECTION p (SELECT n % 2, avg(n), uniq(n % 7) GROUP BY n % 2)) ORDER BY n",
                "CREATE TABLE d ON CLUSTER c AS t ENGINE = Distributed(c, currentDatabase(), t, n)",
                "INSERT INTO d SELECT number FROM numbers(3000)",
                "ALTER TABLE t ON CLUSTER c MATERIALIZE PROJECTION p",
                "INSERT INTO d SELECT number FROM numbers(3000, 2)");
        assertThat(
                        shards.on(
                                1,
                                "SELECT n % 2 AS k, avg(n), uniq(n % 7) FROM d GROUP BY k ORDER BY k SETTINGS max_rows_to_read = 20"))
                .containsExactly("0|1500|7", "1|1501|7");
    }

    @Test
    void remoteReadsAnotherServerAndKeepsItsPassword() {
        for (String sql :
                List.of(
                        "CREATE TABLE far (n Int32, a Nullable(Array(UInt8)), m ALIAS n + 1) ORDER BY n",
                        "INSERT INTO far SELECT number, if(number = 1, NULL, [1]) FROM numbers(30000)",
                        "CREATE USER ann IDENTIFIED BY 'sesame'",
                        "GRANT READ ON *.* TO ann")) {
            assertThat(shards.on(1, sql)).isEmpty();
        }
        String far =
                "remote('127.0.0.1:"
                        + shards.port(1)
                        + "', currentDatabase(), far, 'ann', 'sesame')";
        assertThat(shards.on(0, "SELECT n, isNull(a), m FROM " + far + " WHERE n < 2"))
                .containsExactly("0|0|1", "1|1|2");
        assertThat(shards.on(0, "SELECT count() FROM " + far)).containsExactly("30000");
        shards.assertRefuses("CREATE VIEW v AS SELECT * FROM " + far, "cannot hold a password");
        assertThat(shards.on(0, "SELECT query, exception FROM system.query_log"))
                .isNotEmpty()
                .noneMatch(row -> row.contains("sesame"));
        shards.run("CREATE USER ann");
        assertThatThrownBy(() ->
                        shards.as("ann", "default", "SELECT 1 FROM " + far.replace("sesame", "x")))
                .hasMessageContaining("GRANT REMOTE");
    }

    @Test
    void anInsertIsRoutedByItsKeyAndIsWholeOrRefused() {
        create(shards.each(), "n");
        shards.insert("INSERT INTO d (n) FORMAT CSV", "0\n1\n2\n4\n");
        assertThat(shards.on(1, "SELECT * FROM t ORDER BY n"))
                .containsExactly("1|0001-01-01", "4|0001-01-01");
        assertThatThrownBy(() ->
                        shards.insert(
                                "INSERT INTO d (n) FORMAT CSV", "5\n".repeat(2_000_000) + "x\n"))
                .hasMessageContaining("line 2000001");
        shards.insert("INSERT INTO d (n) FORMAT CSV", "0\n1\n2\n4\n");
        shards.run("INSERT INTO d (n) SELECT number FROM numbers(500000)");
        assertThat(shards.on(2, "SELECT count() FROM d")).containsExactly("500008");
        assertThat(directory.resolve("s0/spill")).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"n, ''", "rand(), ''", "rand(), SETTINGS insert_deduplication_token = 'x'"})
    void aRetriedInsertIsStoredOnce(String key, String token) {
        create(shards.each(), key);
        String insert = "INSERT INTO d (n) " + token + " SELECT number FROM numbers(1000)";
        shards.stop(2);
        shards.assertRefuses(
                insert, "Shard 3 of the cluster c", shards.address(2), "It succeeded on");
        shards.stop(0);
        shards.start(0);
        shards.start(2);
        shards.run(insert);
        assertThat(shards.rows("SELECT count(), uniqExact(n), uniqExact(_shard_num) FROM d"))
                .containsExactly("1000|1000|3");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DELETE FROM t WHERE n < 9",
                "ALTER TABLE t DELETE WHERE n < 9",
                "TRUNCATE t"
            })
    void rowsThatWereDeletedAfterAFailedInsertCanBeInsertedAgain(String cleaning) {
        create(shards.each(), "n");
        String insert = "INSERT INTO d (n) SELECT number FROM numbers(9)";
        shards.stop(2);
        shards.assertRefuses(insert, "It succeeded on");
        shards.start(2);
        shards.run(cleaning, insert);
        assertThat(shards.rows("SELECT count(), sum(n) FROM d")).containsExactly("9|36");
    }

    @Test
    void aShardIsSkippedOnlyByWhatItHolds() {
        create(shards.each(), "cityHash64(n)");
        shards.run(
                "INSERT INTO d (n) SELECT number FROM numbers(90)",
                "ALTER TABLE t ON CLUSTER c ADD COLUMN m UInt8");
        String query = "SELECT count() FROM d WHERE n = 40";
        String listed = "SELECT count() FROM shards('SELECT 1 FROM d WHERE n = 40')";
        assertThat(shards.text("EXPLAIN ANALYZE " + query)).contains("2 skipped, 1 read");
        assertThat(shards.rows(listed)).containsExactly("1");
        IntStream.range(0, 3).forEach(server -> shards.on(server, "INSERT INTO t (n) SELECT 40"));
        shards.run("UPDATE t ON CLUSTER c SET n = 40 WHERE n < 10");
        assertThat(shards.rows(query)).containsExactly("14");
        assertThat(shards.rows("SELECT count() FROM d JOIN (SELECT toInt64(40) AS n) x USING (n)"))
                .containsExactly("14");
        assertThat(shards.rows(listed)).containsExactly("3");
        shards.run("ALTER TABLE t ON CLUSTER c MODIFY COLUMN n Int32");
        assertThat(shards.rows(query)).containsExactly("14");
        shards.run("ALTER TABLE t ON CLUSTER c DROP COLUMN n");
    }

    @Test
    void finalIsRefusedWhereAKeyLiesOnSeveralShards() {
        shards.run(
                "CREATE CLUSTER c SHARD ('%s'), SHARD ('%s')"
                        .formatted(shards.address(1), shards.address(2)),
                "CREATE TABLE t ON CLUSTER c (k Int32, j Int32, v Int32) ENGINE = ReplacingMergeTree(v) ORDER BY (k, j)",
                "CREATE TABLE d (k Int32, j Int32, v Int32) ENGINE = Distributed(c, default, t, k)",
                "CREATE TABLE e (k Int32, j Int32, v Int32) ENGINE = Distributed(c, default, t, v)",
                "INSERT INTO d SELECT number, 0, 1 FROM numbers(4)",
                "INSERT INTO d SELECT number, 0, 2 FROM numbers(4)");
        assertThat(shards.rows("SELECT sum(v) FROM d FINAL UNION ALL SELECT sum(v) FROM e FINAL"))
                .containsExactly("8", "8");
        shards.run("INSERT INTO e SELECT 0, 0, 3");
        shards.assertRefuses("SELECT sum(v) FROM d FINAL", "several shards");
        shards.assertRefuses("SELECT k FROM e FINAL WHERE v = 2", "several shards");
        assertThat(shards.rows("SELECT sum(v) FROM d FINAL WHERE k > 0")).containsExactly("6");
    }

    @Test
    void anInsertKeepsTheShardsRuleForNull() {
        shards.run(
                "CREATE CLUSTER c " + shards.each(),
                "CREATE TABLE standard ON CLUSTER c (id int PRIMARY KEY, n int)",
                "CREATE TABLE strict AS standard ENGINE = Distributed(c, default, standard, id)",
                "CREATE TABLE sorted ON CLUSTER c (id Int32, n Int32) ORDER BY id",
                "CREATE TABLE lenient AS sorted ENGINE = Distributed(c, default, sorted, id)");
        shards.assertRefuses(
                "INSERT INTO strict SELECT nullIf(number, 5), 1 FROM numbers(9)", "NULL");
        shards.assertRefuses("INSERT INTO strict (n) SELECT 1", "NOT NULL");
        assertThatThrownBy(() -> shards.insert("INSERT INTO strict FORMAT CSV", "1,1\n,2\n"))
                .hasMessageContaining("NULL");
        shards.insert("INSERT INTO strict FORMAT CSV", "1,\n");
        assertThat(shards.rows("SELECT id, n IS NULL FROM strict")).containsExactly("1|1");
        shards.run("INSERT INTO lenient SELECT NULL, 1");
        assertThat(shards.rows("SELECT * FROM lenient")).containsExactly("0|1");
    }

    @Test
    void theShardsRuleForNullHoldsOnAServerWithoutTheirTable() {
        shards.run(
                "CREATE CLUSTER c SHARD ('" + shards.address(1) + "')",
                "CREATE TABLE t ON CLUSTER c (n int NOT NULL)",
                "CREATE TABLE d (n Int32) ENGINE = Distributed(c, default, t)");
        shards.assertRefuses("INSERT INTO d SELECT NULL", "NULL");
        shards.run("INSERT INTO d SELECT 1");
        assertThat(shards.rows("SELECT * FROM d")).containsExactly("1");
    }

    @Test
    void aDeadReplicaFailsOverAndADeadShardIsNamed() {
        create(
                "SHARD ('%s'), SHARD ('%s', '%s')"
                        .formatted(shards.address(0), shards.address(1), shards.address(2)),
                "n");
        shards.run("INSERT INTO d (n) SELECT number FROM numbers(10)");
        shards.stop(1);
        assertThat(shards.rows("SELECT count() FROM d")).containsExactly("10");
        // Nothing would carry the row to the dead copy of a plain table.
        shards.assertRefuses("INSERT INTO d (n) SELECT 11", shards.address(1));
        shards.stop(2);
        shards.assertRefuses(
                "SELECT count() FROM d",
                "Shard 2 of the cluster c",
                shards.address(1),
                shards.address(2),
                "skip_unavailable_shards");
        assertThat(shards.rows("SELECT count() FROM d SETTINGS skip_unavailable_shards = 1"))
                .containsExactly("5");
        // Nobody knows what the dead shard holds.
        shards.assertRefuses("SELECT count() FROM d WHERE n = 4", "Shard 2 of the cluster c");
        assertThat(shards.rows("SELECT count() FROM d WHERE _shard_num = 1")).containsExactly("5");
        assertThat(shards.rows("CHECK TABLE d SETTINGS skip_unavailable_shards = 1"))
                .containsExactly("1|1|", "2|0|It cannot be reached");
        assertThat(
                        shards.rows(
                                "SELECT shard_num, replica_num, errors_count > 0 FROM system.clusters"))
                .containsExactly("1|1|0", "2|1|1", "2|2|1");
    }

    @Test
    void aSilentServerCountsAsDead() throws IOException {
        create(shards.each(), "n");
        shards.run("INSERT INTO d (n) SELECT number FROM numbers(9)");
        try (ServerSocket silent = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
            shards.run(
                    "CREATE CLUSTER slow SHARD ('127.0.0.1:%d', '%s')"
                            .formatted(silent.getLocalPort(), shards.address(1)),
                    "CREATE TABLE e AS t ENGINE = Distributed(slow, '', t)");
            assertThat(shards.rows("SELECT count() FROM e SETTINGS receive_timeout = 3"))
                    .containsExactly("3");
            shards.assertRefuses(
                    "INSERT INTO e (n) SETTINGS receive_timeout = 1 SELECT number FROM numbers(2000000)",
                    ":" + silent.getLocalPort(),
                    "stopped reading");
        }
    }

    @Test
    void onClusterChangesEveryServerAndTheTableItselfRefuses() {
        create(shards.each(), "n");
        shards.run(
                "INSERT INTO d (n) SELECT number FROM numbers(9)",
                "ALTER TABLE t ON CLUSTER c ADD COLUMN m UInt8 DEFAULT 2",
                "ALTER TABLE d ON CLUSTER 'c' ADD COLUMN m UInt8",
                "DELETE FROM t ON CLUSTER c WHERE n < 4");
        assertThat(shards.on(1, "SELECT sum(m) FROM d")).containsExactly("10");
        for (String sql :
                List.of(
                        "DELETE FROM d",
                        "UPDATE d SET m = 1",
                        "TRUNCATE d",
                        "ALTER TABLE d DELETE WHERE 1",
                        "OPTIMIZE TABLE d")) {
            shards.assertRefuses(sql, "ON CLUSTER c");
        }
        shards.assertRefuses("ALTER TABLE d DROP COLUMN n", "cannot be dropped");
        assertThatThrownBy(() -> shards.run("ALTER TABLE d ON CLUSTER c DROP COLUMN n"))
                .hasMessageEndingWith("No server has reported success");
        shards.assertRefuses("SELECT * FROM t ON CLUSTER c", "ON CLUSTER is not supported here");
        shards.assertRefuses("CREATE MATERIALIZED VIEW v TO d AS SELECT n FROM t", "on the shards");
        shards.assertRefuses(
                "CREATE TABLE e ENGINE = Distributed(c, '', t, n) AS SELECT 1 AS n",
                "only by INSERT");
        shards.assertRefuses(
                "CREATE TABLE e AS t ENGINE = Distributed(c, '', t, day)", "is an integer");
        shards.assertRefuses(
                "CREATE TABLE e AS t ENGINE = Distributed(cc, '', t)", "no cluster cc");
        shards.assertRefuses("DROP CLUSTER c", "default.d uses");
        shards.assertRefuses(
                "CREATE OR REPLACE CLUSTER c SHARD ('" + shards.address(0) + "')",
                "number of shards");
        shards.run("CREATE TABLE loop ON CLUSTER c AS t ENGINE = Distributed(c, '', loop, n)");
        shards.assertRefuses("SELECT * FROM loop", "must hold its rows");
        shards.assertRefuses("INSERT INTO loop (n) SELECT 1", "cannot be a shard's table");
        shards.on(2, "ALTER TABLE t DROP COLUMN m");
        shards.assertRefuses("SELECT m FROM d", "Shard 3", "no column m");
        shards.run("DROP TABLE d, loop ON CLUSTER c", "DROP CLUSTER c ON CLUSTER c");
        assertThat(shards.on(2, "SELECT count() FROM system.clusters")).containsExactly("0");
    }

    @Test
    void aDistributedTableNeedsItsOwnRowPolicy() {
        create(shards.each(), "n");
        shards.run(
                "INSERT INTO d (n) SELECT number FROM numbers(10)",
                "CREATE USER ann",
                "GRANT SELECT(n) ON d TO ann",
                "CREATE ROW POLICY p ON t USING n < 4 TO ann");
        assertThatThrownBy(() -> shards.as("ann", "default", "SELECT sum(n) FROM d"))
                .hasMessageContaining("row policy on default.t");
        shards.run("CREATE ROW POLICY p ON d USING n < 4 TO ann");
        assertThat(
                        shards.as(
                                "ann",
                                "default",
                                "SELECT sum(n) FROM d WHERE intDiv(1, n - 7) = 0 AND n > 1"))
                .containsExactly("5");
        assertThatThrownBy(() -> shards.as("ann", "default", "SELECT day FROM d"))
                .hasMessageContaining("SELECT(day)");
    }

    @Test
    void serversSignInWithTheClustersAccount() {
        shards.run(
                "CREATE CLUSTER open " + shards.each(),
                "CREATE TABLE t ON CLUSTER open (n Int8) ORDER BY n",
                "CREATE USER reader ON CLUSTER open IDENTIFIED BY 'se''cret'",
                "GRANT READ ON default.* TO reader ON CLUSTER open",
                "CREATE CLUSTER c " + shards.each() + " USER reader PASSWORD 'se''cret'",
                "CREATE CLUSTER wrong " + shards.each() + " USER reader PASSWORD 'guess'",
                "CREATE TABLE d ENGINE = Distributed(c, '', t, n)",
                "CREATE TABLE e ENGINE = Distributed(wrong, '', t, n)");
        assertThat(shards.rows("SELECT count() FROM d")).containsExactly("0");
        shards.assertRefuses("INSERT INTO d SELECT 1", "WRITE");
        shards.assertRefuses("SELECT count() FROM e", "password");
        assertThat(shards.text("SELECT query FROM system.query_log"))
                .contains("CREATE CLUSTER c")
                .doesNotContain("cret");
        shards.run("GRANT ADMIN ON default.* TO reader");
        assertThatThrownBy(() ->
                        shards.as(
                                "reader",
                                "default",
                                "CREATE TABLE f (n Int8) ENGINE = Distributed(open, other, t)"))
                .hasMessageContaining("ADMIN ON *.*");
        assertThat(shards.as("reader", "default", "SELECT * FROM system.clusters")).isEmpty();
    }

    @Test
    void serversThatSpeakTlsCheckEachOthersCertificates() throws IOException {
        Postgres.run(
                new ProcessBuilder(
                                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=shard -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
                                        .split(" ", -1))
                        .directory(directory.toFile()));
        Path certificate = directory.resolve("certificate.pem");
        Endpoint secure =
                new Endpoint(
                        InetAddress.getLoopbackAddress(),
                        0,
                        PemFiles.read(certificate, directory.resolve("key.pem")));
        shards.close();
        shards =
                new Shards(
                        directory.resolve("strangers"),
                        1,
                        secure,
                        new Peers((SSLSocketFactory) SSLSocketFactory.getDefault()));
        assertThatThrownBy(() -> create(shards.each(), "n"))
                .hasMessageContaining("certification path");
        shards.close();
        shards =
                new Shards(
                        directory.resolve("secure"), 2, secure, new Peers(Trust.in(certificate)));
        create(shards.each(), "n");
        shards.run("INSERT INTO d (n) SELECT number FROM numbers(5)");
        assertThat(shards.rows("SELECT sum(n) FROM d")).containsExactly("10");
    }
}
