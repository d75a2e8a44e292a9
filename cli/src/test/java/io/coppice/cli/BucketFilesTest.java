package io.coppice.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.engine.session.Engine;
import io.coppice.testing.FaultyProxy;
import io.coppice.testing.FaultyProxy.Fault;
import io.coppice.testing.Minio;
import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// `s3()` on a real S3 server.
@Timeout(180)
class BucketFilesTest {
    private static final String SUM = "SELECT count(), sum(n), sum(cityHash64(s)) FROM ";

    private static Minio minio;
    private static FaultyProxy proxy;
    private static TestDatabase database;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        System.setProperty("aws.disableEc2Metadata", "true");
        System.setProperty("aws.region", "us-east-1");
        minio = new Minio(folder.resolve("minio"));
        proxy = new FaultyProxy(minio.port);
        database = new TestDatabase(folder.resolve("data"), Engine::open);
        database.run(
                "CREATE TABLE t ENGINE = MergeTree ORDER BY n AS SELECT number AS n, concat('x', hex(cityHash64(number))) AS s FROM numbers(30000)");
    }

    @AfterAll
    static void stop() throws IOException {
        database.close();
        proxy.close();
        minio.close();
    }

    @BeforeEach
    void calm() {
        proxy.spoil(_ -> Fault.NONE);
    }

    private static String url(String key) {
        return "'http://127.0.0.1:" + proxy.port() + "/" + Minio.BUCKET + "/" + key + "'";
    }

    private static String s3(String key, String... more) {
        return "s3("
                + url(key)
                + ", '"
                + Minio.KEY_ID
                + "', '"
                + Minio.SECRET
                + "'"
                + (more.length == 0 ? "" : ", " + String.join(", ", more))
                + ")";
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.parquet", "a.jsonl.gz", "a.native.zst"})
    void rowsComeBackThroughCutAnswers(String name) {
        AtomicInteger count = new AtomicInteger();
        proxy.spoil(_ -> count.incrementAndGet() % 3 == 0 ? Fault.CUT_ANSWER : Fault.NONE);
        database.run("INSERT INTO FUNCTION " + s3(name) + " SELECT * FROM t");
        assertThat(database.value(SUM + s3(name))).isEqualTo(database.value(SUM + "t"));
    }

    @Test
    void anObjectIsReplacedOnlyOnRequest() {
        String object = s3("plain", "CSV", "'n UInt8'");
        database.run("INSERT INTO FUNCTION " + object + " SELECT 1");
        database.assertRefuses(
                "INSERT INTO FUNCTION " + object + " SELECT 2", "s3_truncate_on_insert");
        database.assertRefuses(
                "INSERT INTO FUNCTION "
                        + object
                        + " SETTINGS s3_truncate_on_insert = 1 SELECT throwIf(number = 20000, 'stop') FROM numbers(30000)",
                "stop");
        assertThat(database.rows("SELECT * FROM " + object)).containsExactly("1");
        database.run(
                "INSERT INTO FUNCTION " + object + " SETTINGS s3_truncate_on_insert = 1 SELECT 3");
        assertThat(database.rows("SELECT * FROM " + object)).containsExactly("3");
    }

    @Test
    void partitionsOfAnyValueReadBackAsFolders() {
        String key = "['a/b', '..', 'ü *+%', NULL, '_temporary'][n % 5 + 1]";
        database.run(
                "INSERT INTO FUNCTION "
                        + s3("lake/k={_partition_id}/rows.parquet")
                        + " PARTITION BY "
                        + key
                        + " SELECT * FROM t");
        String counts = " AS v, count(), sum(n) FROM ";
        List<String> expected = database.rows("SELECT " + key + counts + "t GROUP BY v ORDER BY v");
        for (String path :
                List.of("lake", "lake/", "lake/**/*.parquet", "la?e/*/{rows,other}.parquet")) {
            assertThat(database.rows("SELECT k" + counts + s3(path) + " GROUP BY v ORDER BY v"))
                    .isEqualTo(expected);
        }
        database.assertRefuses("SELECT * FROM " + s3("lake/*.parquet"), "No file matches");
        database.assertRefuses(
                "INSERT INTO FUNCTION " + s3("one.csv") + " PARTITION BY n SELECT * FROM t",
                "{_partition_id}");

        database.run(
                "INSERT INTO FUNCTION "
                        + s3("days/{_partition_id}.csv", "CSV", "'day Date'")
                        + " PARTITION BY toYear(day) SELECT '2024-03-01'");
        assertThat(database.rows("SELECT _path FROM " + s3("days/*")))
                .containsExactly("bucket/days/2024.csv");
    }

    @Test
    void ofParquetOnlyTheNeededColumnIsFetched() {
        database.run(
                "INSERT INTO FUNCTION "
                        + s3("wide.parquet")
                        + " SELECT n % 7 AS n, randomString(200) AS s FROM t");
        long before = proxy.answeredBytes.get();
        assertThat(database.value("SELECT sum(n) FROM " + s3("wide.parquet")))
                .isEqualTo(database.value("SELECT sum(n % 7) FROM t"));
        assertThat(proxy.answeredBytes.get() - before).isLessThan(30_000 * 200 / 10);
        proxy.requests.clear();
        assertThat(database.value("SELECT sum(length(hex(s))) FROM " + s3("wide.parquet")))
                .isEqualTo("12000000");
        assertThat(proxy.requests).hasSizeLessThan(20);
    }

    @Test
    void keysStayOutOfViewsPlansErrorsAndTheLog() {
        database.run("INSERT INTO FUNCTION " + s3("k.csv") + " SELECT 1");
        assertThat(database.rows("EXPLAIN SELECT * FROM " + s3("k.csv")))
                .noneMatch(line -> line.contains("secret+"));
        database.assertRefuses("SELECT * FROM s3(" + url("k.csv") + ", NOSIGN)", "403");
        for (String wrong :
                List.of(
                        "CREATE VIEW v AS SELECT * FROM " + s3("k.csv"),
                        "SELECT nothing FROM " + s3("k.csv"),
                        "SELECT * FROM " + s3("k.csv", "'" + Minio.SECRET + "'"),
                        "SELECT * FROM " + s3("k.csv").replace("', 'very", "' 'very"))) {
            assertThatThrownBy(() -> database.run(wrong)).hasMessageNotContaining("secret+");
        }
        assertThat(database.rows("SELECT query, exception FROM system.query_log"))
                .isNotEmpty()
                .noneMatch(row -> row.contains("secret+"));
    }
}
