package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.session.Engine;
import io.coppice.engine.tune.Parts;
import io.coppice.storage.FakeDisk;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.projection.ProjectionPart;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// The life of projections' files, and those that the tuner builds.
class ProjectionsTest {
    private static final Path DIRECTORY = Path.of("/data");
    private static final int ROWS = 40_960;
    private static final String BY_SERVICE =
            "SELECT service, count(), sum(amount) FROM t GROUP BY service";
    private static final Logger LOG = Logger.getLogger("io.coppice");

    private final FakeDisk disk = new FakeDisk();
    private Engine engine = Engine.open(disk, DIRECTORY);
    private Coppice database = new Coppice(engine).learning();

    @BeforeEach
    void load() {
        LOG.setLevel(Level.OFF);
        database.run(
                "CREATE TABLE t (ts DateTime('UTC'), service String, status UInt16, amount UInt32, body String, attrs Map(String, String), doc JSON) ORDER BY ts SETTINGS index_granularity = 128");
        database.run(
                """
                INSERT INTO t SELECT toDateTime('2024-01-01 00:00:00', 'UTC') + number * 10, concat('s', toString(h % 8)), 200 + 100 * (h % 3), h % 100000, hex(MD5(toString(h))),
                map('region', toString(h % 5)), concat('{"client":"c', toString(h % 7), '","total":', toString(h % 900), '}')
                FROM (SELECT number, intHash64(number) AS h FROM numbers(40960))\
                """);
    }

    @AfterEach
    void close() {
        database.close();
        assertThat(disk.openHandles()).isZero();
    }

    private void restart() {
        database.close();
        engine = Engine.open(disk, DIRECTORY);
        database = new Coppice(engine).learning();
    }

    private long rowsRead(String query) {
        Database.Answer answer = database.ask(query);
        assertThat(answer.comparable(false))
                .isNotEmpty()
                .isEqualTo(
                        database.ask(query + " SETTINGS use_data_skipping = 0").comparable(false));
        return answer.rowsRead();
    }

    private void teach(String query) {
        IntStream.range(0, 3).forEach(_ -> database.run(query));
        database.tuneAfter(Duration.ZERO);
    }

    private List<Path> files() {
        Path parts = DIRECTORY.resolve("parts");
        return disk.list(parts).stream()
                .filter(name -> name.endsWith(".projection"))
                .map(parts::resolve)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT service, max(ts) AS last FROM t GROUP BY service ORDER BY last, service LIMIT 3",
                "SELECT doc.client::String AS client, count(), sum(doc.total::Int64) FROM t GROUP BY client",
                "SELECT toDate(ts) AS day, service, count(), uniqExact(attrs['region']) FROM t GROUP BY day, service",
                "SELECT service, avg(amount) FROM t WHERE body LIKE '%A%B%C%' GROUP BY service",
                "SELECT DISTINCT service, status FROM t",
                "SELECT count(DISTINCT service) FROM t"
            })
    void anAggregationThatWasAskedThreeTimesReadsLittle(String query) {
        teach(query);
        assertThat(rowsRead(query)).isLessThan(ROWS / 40);
        restart();
        assertThat(rowsRead(query)).isLessThan(ROWS / 40);
        assertThat(database.run("SELECT kind, status, uses FROM system.self_tuning"))
                .containsExactly("projection\tready\t2");
    }

    @Test
    void aTunedProjectionServesOtherConstantsAndAllButTheEdgeOfATimeRange() {
        String query =
                "SELECT service, sum(amount) FROM t WHERE status = %d AND ts >= '2024-01-01 %s:00:00' GROUP BY service";
        teach(query.formatted(200, "01"));
        assertThat(database.run("SELECT expression FROM system.self_tuning"))
                .containsExactly("service, status, sum(amount)");
        assertThat(rowsRead(query.formatted(300, "09"))).isLessThan(ROWS / 10);
    }

    @Test
    void aDeletedRowCostsOnlyItsStretch() {
        teach(BY_SERVICE);
        database.run("DELETE FROM t WHERE ts = '2024-01-03 00:00:00'");
        assertThat(rowsRead(BY_SERVICE)).isBetween(4096L, 4300L);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT body, count() FROM t GROUP BY body",
                "SELECT service, uniqExact(body) FROM t GROUP BY service"
            })
    void whatIsNotFarSmallerThanTheTableIsTriedOnce(String query) {
        teach(query);
        teach(query);
        assertThat(files()).isEmpty();
        assertThat(
                        database.run(
                                "SELECT status, reason LIKE '%far smaller%' FROM system.self_tuning"))
                .containsExactly("too large\t1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT status, groupArray(3)(service) FROM t GROUP BY status",
                "SELECT count(), max(ts) FROM t",
                "SELECT service, sum(rand() % 1) FROM t GROUP BY service",
                BY_SERVICE + " SETTINGS self_tuning = 0",
                BY_SERVICE + " SETTINGS optimize_use_projections = 0"
            })
    void someQueriesTeachNothing(String query) {
        teach(query);
        assertThat(database.run("SELECT * FROM system.self_tuning")).isEmpty();
    }

    @Test
    void aDroppedColumnOrTableLeavesNoFileAndABackupBringsItBack() {
        teach(BY_SERVICE);
        database.run("BACKUP TABLE t TO File('b')");
        database.run("ALTER TABLE t DROP COLUMN amount");
        assertThat(files()).isEmpty();
        database.run("DROP TABLE t");
        database.run("RESTORE TABLE t FROM File('b')");
        database.tuneAfter(Duration.ZERO);
        assertThat(rowsRead(BY_SERVICE)).isLessThan(100);
        database.run("DROP TABLE t SYNC");
        assertThat(files()).isEmpty();
    }

    @Test
    void aColumnThatWasRolledBackLeavesNothingToItsSuccessor() {
        String alter =
                "ALTER TABLE t ADD COLUMN c UInt8 DEFAULT %d, ADD PROJECTION p (SELECT service, sum(c) GROUP BY service), MATERIALIZE PROJECTION p";
        String query = "SELECT service, sum(c) FROM t GROUP BY service";
        assertThat(database.ask(alter.formatted(1) + ", DROP COLUMN absent").failed()).isTrue();
        assertThat(files()).hasSize(1);
        database.run(alter.formatted(2));
        assertThat(rowsRead(query)).isEqualTo(ROWS);
        database.tuneAfter(Duration.ZERO);
        assertThat(rowsRead(query)).isLessThan(100);
    }

    @Test
    void aPinnedFileOutlivesItsDrop() {
        teach(BY_SERVICE);
        DiskPart part =
                Parts.files(engine.services().store().peek().unorderedTables().iterator().next())
                        .getFirst();
        SideFile file = part.sideFiles().all().getFirst();
        assertThat(file.pin()).isTrue();
        part.sideFiles().drop(file.name());
        assertThat(file.pin()).isFalse();
        assertThat(rowsRead(BY_SERVICE)).isEqualTo(ROWS);
        assertThat(ProjectionPart.open(part, file).rows().entry().rows()).isEqualTo(80);
        file.unpin();
        assertThat(files()).isEmpty();
    }

    @Test
    void aDamagedFileChangesNoAnswerAndIsBuiltAgain() {
        teach(BY_SERVICE);
        Random random = new Random(1);
        int noticed = 0;
        for (int attempt = 0; attempt < 10; attempt++) {
            Path file = files().getFirst();
            byte[] bytes = disk.bytes(file).clone();
            bytes[random.nextInt(bytes.length)] ^= 1;
            database.close();
            disk.replace(
                    file,
                    attempt % 3 == 0
                            ? Arrays.copyOf(bytes, random.nextInt(20, bytes.length))
                            : bytes);
            engine = Engine.open(disk, DIRECTORY);
            database = new Coppice(engine).learning();
            // A file of one granule has a few bytes that are never read.
            noticed += rowsRead(BY_SERVICE) == ROWS ? 1 : 0;
            database.tuneAfter(Duration.ZERO);
            assertThat(rowsRead(BY_SERVICE)).isLessThan(100);
        }
        assertThat(noticed).isGreaterThan(7);
    }
}
