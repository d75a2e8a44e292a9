package io.coppice.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.io.AtomicOutput;
import io.coppice.io.WritableLocation;
import io.coppice.io.s3.Bucket;
import io.coppice.io.s3.S3Address;
import io.coppice.io.s3.S3Login;
import io.coppice.testing.FaultyProxy.Fault;
import io.coppice.testing.Minio;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// Backups to a real S3 server, behind a proxy that spoils requests.
@Timeout(180)
class BucketBackupTest extends BucketFixture {
    private static final String SUM = "SELECT count(), sum(n), sum(cityHash64(s)) FROM ";

    @BeforeEach
    void fill() {
        database.run(
                "CREATE TABLE t (n UInt64, s UInt64) ENGINE = MergeTree ORDER BY n",
                "SYSTEM STOP MERGES");
        addPart(100_000);
    }

    /// Each row takes eight bytes.
    private void addPart(int rows) {
        database.run("INSERT INTO t SELECT number, rand64() FROM numbers(" + rows + ")");
    }

    private long partsSent() {
        return proxy.requests.stream().filter(line -> line.matches("PUT .*/parts/.*")).count();
    }

    private void assertRestores(String name) {
        database.run("RESTORE TABLE t AS back FROM " + place(name));
        assertThat(database.value(SUM + "back")).isEqualTo(database.value(SUM + "t"));
    }

    @Test
    void aChainSendsEachPartOnce() {
        assertThat(database.value("BACKUP ALL TO " + place("mon day+ü/")))
                .isEqualTo(url(proxy.port(), "mon day+ü") + "|BACKUP_CREATED");
        addPart(100_000);
        database.run(
                "BACKUP ALL TO "
                        + place("b")
                        + " SETTINGS base_backup = S3('"
                        + url(proxy.port(), "mon%20day+ü")
                        + "')",
                "DELETE FROM t WHERE n = 7",
                "BACKUP ALL TO " + place("c") + " SETTINGS base_backup = " + place("b"));
        assertThat(partsSent()).isEqualTo(2);
        assertThat(database.rows("CHECK BACKUP " + place("c")))
                .containsExactly("default|t|199998|OK");
        assertRestores("c");
        database.assertRefuses("BACKUP ALL TO " + place("c"), "already exists");
        assertThat(directory.resolve("data/backup-staging")).isEmptyDirectory();

        database.run("BACKUP TABLE t TO File('local') SETTINGS base_backup = " + place("c"));
        database.assertRefuses("CHECK BACKUP File('local')", "does not name", "base_backup");
        database.run("CHECK BACKUP File('local') SETTINGS base_backup = " + place("c"));
    }

    @ParameterizedTest
    @EnumSource(names = {"CUT_REQUEST", "LOSE_ANSWER", "CUT_ANSWER", "SLOW", "THROTTLE"})
    void everyKindOfRequestSurvivesAFault(Fault fault) {
        addPart(1_200_000);
        Set<String> seen = ConcurrentHashMap.newKeySet();
        proxy.spoil(line -> seen.add(line) ? fault : Fault.NONE);
        database.run("BACKUP TABLE t TO " + place("a"));
        seen.clear();
        assertRestores("a");
        assertThat(proxy.requests).anyMatch(line -> line.contains("partNumber=2"));
    }

    @Test
    void anInterruptedBackupIsNoneAndTheNextTrySendsOnlyTheRest() {
        addPart(1_200_000);
        proxy.spoil(line -> line.contains("partNumber=2") ? Fault.DENY : Fault.NONE);
        database.assertRefuses("BACKUP TABLE t TO " + place("a"), "Cannot write", "403");
        assertThat(proxy.requests.getLast()).startsWith("DELETE").contains("uploadId");
        proxy.spoil(_ -> Fault.NONE);
        database.assertRefuses("CHECK BACKUP " + place("a"), "no finished backup");
        proxy.requests.clear();
        database.run("BACKUP TABLE t TO " + place("a"));
        assertThat(proxy.requests).noneMatch(line -> line.matches("PUT .*/parts/[0-9a-f]+ .*"));
        assertRestores("a");
    }

    @Test
    void ofTwoBackupsToOnePlaceOneWinsWhole() {
        AtomicInteger logs = new AtomicInteger();
        proxy.spoil(line -> {
            if (line.matches("PUT .*commits.log.*") && logs.getAndIncrement() == 0) {
                addPart(100_000);
                database.run("BACKUP TABLE t TO " + place("a"));
            }
            return Fault.NONE;
        });
        database.assertRefuses("BACKUP TABLE t TO " + place("a"), "already exists");
        assertRestores("a");
    }

    @Test
    void aListingOfSeveralPagesIsReadToItsEnd() throws IOException {
        S3Address address =
                S3Address.parse(
                        url(proxy.port(), "a").replace(":" + proxy.port(), ":" + minio.port));
        try (Bucket bucket =
                new Bucket(address, new S3Login.Keys(Minio.KEY_ID, Minio.SECRET, null), () -> {})) {
            for (int i = 0; i < 1001; i++) {
                try (AtomicOutput left =
                        bucket.object(address.keyOf("parts/-" + i))
                                .create(WritableLocation.IfExists.REPLACE)) {
                    left.commit();
                }
            }
        }
        database.run("BACKUP TABLE t TO " + place("a"));
        assertRestores("a");
        assertThat(proxy.requests).anyMatch(line -> line.contains("continuation-token"));
    }

    @Test
    void noErrorOrLogHoldsAKey() {
        database.run("BACKUP TABLE t TO " + place("a"));
        proxy.spoil(_ -> Fault.DENY);
        String secret = "'" + Minio.SECRET + "'";
        for (String wrong :
                List.of(
                        "BACKUP TABLE t TO " + place("b"),
                        "BACKUP TABLE missing TO " + place("b"),
                        "BACKUP TABLE t TO S3(" + secret + ")",
                        "BACKUP TABLE t TO S3('http://tester:"
                                + Minio.SECRET
                                + "@127.0.0.1/bucket')",
                        "BACKUP TABLE t TO S3('"
                                + url(proxy.port(), "b")
                                + "', 'id' "
                                + secret
                                + ")",
                        "BACKUP TABLE t TO S4('"
                                + url(proxy.port(), "b")
                                + "', 'id', "
                                + secret
                                + ")",
                        "BACKUP TABLE t TO File('b') SETTINGS password = " + secret,
                        "RESTORE ALL FROM File('a') SETTINGS base_backup = " + place("a"))) {
            assertThatThrownBy(() -> database.run(wrong))
                    .hasMessageNotContainingAny("secret+", Minio.KEY_ID);
        }
        assertThat(database.rows("SELECT query, exception FROM system.query_log"))
                .anyMatch(row -> row.startsWith("BACKUP"))
                .noneMatch(row -> row.contains("secret+") || row.contains(Minio.KEY_ID));
    }

    @Test
    void wrongKeysAndAMissingBucketAreNamed() {
        database.assertRefuses(
                "BACKUP ALL TO " + place("a").replace("very", "not"),
                "SignatureDoesNotMatch",
                "Check the keys");
        database.assertRefuses(
                "BACKUP ALL TO " + place("a").replace("/bucket/", "/other/"), "Create the bucket");
    }

    @Test
    void addressesAreReadInEverySpelling() {
        for (String url :
                List.of(
                        "https://my.data.s3.eu-west-1.amazonaws.com/a/b",
                        "https://s3.eu-west-1.amazonaws.com/my.data/a/b/",
                        "s3://my.data/a/b",
                        "http://[::1]:9000/my.data/a%2Fb")) {
            S3Address address = S3Address.parse(url);
            assertThat(List.of(address.bucket(), address.key())).containsExactly("my.data", "a/b");
            assertThat(S3Address.parse(address.toString())).isEqualTo(address);
        }
    }
}
