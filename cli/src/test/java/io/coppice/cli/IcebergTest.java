package io.coppice.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coppice.engine.session.Engine;
import io.coppice.engine.spi.FileAccess;
import io.coppice.io.AtomicOutput;
import io.coppice.io.WritableLocation;
import io.coppice.io.s3.Bucket;
import io.coppice.io.s3.S3Address;
import io.coppice.io.s3.S3Login;
import io.coppice.lake.LakeExtension;
import io.coppice.lake.folder.LocalFolder;
import io.coppice.lake.folder.TableFiles;
import io.coppice.testing.FaultyProxy;
import io.coppice.testing.Minio;
import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/// `iceberg()` over tables that Iceberg's own library wrote and read: see `tools/iceberg`.
@Timeout(600)
class IcebergTest {
    private static final List<String> FILTERS =
            List.of(
                    "id = $n",
                    "id IN ($n, 4, 12)",
                    "n < $n",
                    "n = $n",
                    "abs(n) = 12",
                    "n IS NULL",
                    "NOT (n > $n)",
                    "s = $s",
                    "s > $s",
                    "s IN ($s, 'abc')",
                    "s LIKE 'ic%'",
                    "upper(s) = 'ZEBRA'",
                    "s IS NULL",
                    "toYear(ts) = 1969",
                    "toHour(ts) = 0",
                    "ts = '1969-12-31 23:59:00.999999'",
                    "ts >= '1970-01-01 00:00:00'",
                    "toDate(tz) < '1970-01-01'",
                    "toMonth(day) = 7",
                    "day = '1969-12-31'",
                    "price = $n * 0.5625",
                    "price = 2.25",
                    "price > $n",
                    "f > $n / 16",
                    "NOT (f <= 9)",
                    "isNaN(f)",
                    "f = 0",
                    "u = '30000000-0000-0001-0000-000000000001'",
                    "u > '90000000-0000-0000-0000-000000000000'",
                    "flag",
                    "NOT flag",
                    "point.x = $n",
                    "point.x IS NULL",
                    "point.y < $s",
                    "point IS NULL",
                    "extra IS NULL",
                    "length(items) = 2");
    private static final ObjectMapper JSON = new ObjectMapper();

    private static Path tables;
    private static TestDatabase database;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        String other = System.getProperty("iceberg.tables");
        tables = other == null ? folder.resolve("tables") : Path.of(other);
        try (ZipInputStream zip =
                new ZipInputStream(IcebergTest.class.getResourceAsStream("/iceberg.zip"))) {
            for (ZipEntry entry = zip.getNextEntry();
                    entry != null && other == null;
                    entry = zip.getNextEntry()) {
                Files.createDirectories(tables.resolve(entry.getName()).getParent());
                Files.copy(zip, tables.resolve(entry.getName()));
            }
        }
        database =
                new TestDatabase(
                        folder.resolve("data"),
                        directory -> {
                            Engine engine = Engine.open(directory);
                            engine.extend(new LakeExtension());
                            return engine;
                        });
        database.beginSessionsWith("SET session_timezone = 'UTC'");
    }

    @AfterAll
    static void stop() {
        database.close();
    }

    static List<Path> tables() throws IOException {
        return list(tables);
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    private static String call(Path table) {
        return "iceberg('" + table + "')";
    }

    private static List<String> currentRows(Path table) throws IOException {
        return Files.readAllLines(table.resolve("expected/0.tsv")).stream().skip(1).toList();
    }

    private static Path copy(String name, Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(tables.resolve(name))) {
            for (Path file : files.toList()) {
                Files.copy(file, folder.resolve(tables.relativize(file)));
            }
        }
        return folder.resolve(name);
    }

    private static Path lastMetadata(Path table) throws IOException {
        return list(table.resolve("metadata")).stream()
                .filter(file -> file.toString().endsWith(".json"))
                .toList()
                .getLast();
    }

    private static void edit(Path table, Consumer<ObjectNode> change) throws IOException {
        ObjectNode metadata = (ObjectNode) JSON.readTree(lastMetadata(table).toFile());
        change.accept(metadata);
        JSON.writeValue(lastMetadata(table).toFile(), metadata);
    }

    @ParameterizedTest
    @MethodSource("tables")
    void everySnapshotHasTheRowsThatTheLibraryReads(Path table) throws IOException {
        for (Path expected : list(table.resolve("expected"))) {
            List<String> lines = Files.readAllLines(expected);
            String from =
                    call(table)
                            + " SETTINGS iceberg_snapshot_id = "
                            + expected.getFileName().toString().replace(".tsv", "");
            assertThat(database.rows("SELECT * FROM " + from).stream().sorted().toList())
                    .as(from)
                    .isEqualTo(lines.stream().skip(1).sorted().toList());
            assertThat(database.value("SELECT count() FROM " + from))
                    .as(from)
                    .isEqualTo(Integer.toString(lines.size() - 1));
            assertThat(
                            database.rows("DESCRIBE SELECT * FROM " + from).stream()
                                    .map(row -> row.substring(0, row.indexOf('|')))
                                    .collect(Collectors.joining("|")))
                    .isEqualTo(lines.getFirst());
        }
    }

    @ParameterizedTest
    @MethodSource("tables")
    void skippingChangesNoAnswer(Path table) {
        Random random = new Random(table.getFileName().toString().hashCode());
        for (String filter : FILTERS) {
            if (System.getProperty("iceberg.tables") == null && random.nextBoolean()) {
                continue;
            }
            String other =
                    random.nextInt(3) > 0
                            ? ""
                            : (random.nextBoolean() ? " OR " : " AND ")
                                    + FILTERS.get(random.nextInt(FILTERS.size()));
            String query =
                    "SELECT * FROM "
                            + call(table)
                            + " WHERE "
                            + (filter + other)
                                    .replace("$n", Integer.toString(4 * random.nextInt(-6, 9)))
                                    .replace(
                                            "$s",
                                            List.of(
                                                            "''",
                                                            "'ab'",
                                                            "'ice'",
                                                            "'😀x'",
                                                            "'été'",
                                                            "'a very long string that ends otherwise'")
                                                    .get(random.nextInt(6)));
            assertThat(database.rows(query))
                    .as(query)
                    .isEqualTo(database.rows(query + " SETTINGS use_data_skipping = 0"));
        }
    }

    @Test
    void filesThatAFunctionOrABucketRulesOutAreNotOpened(@TempDir Path folder) throws IOException {
        Path byDay = copy("t1", folder);
        Path byBucket = copy("t0", folder);
        String first =
                " SETTINGS iceberg_snapshot_id = "
                        + JSON.readTree(lastMetadata(byBucket).toFile())
                                .at("/snapshots/0/snapshot-id");
        String id = database.value("SELECT min(id) FROM " + call(byBucket) + first);
        String lookup =
                "SELECT _file FROM "
                        + call(byBucket)
                        + " WHERE id = "
                        + id
                        + " AND NOT ignore(s)"
                        + first;
        List<String> found = database.rows(lookup);
        for (Path file :
                Stream.concat(
                                list(byDay.resolve("data")).stream(),
                                list(byBucket.resolve("data")).stream())
                        .toList()) {
            if (file.startsWith(byDay) || !found.contains(file.getFileName().toString())) {
                Files.delete(file);
            }
        }
        assertThat(database.rows(lookup)).isNotEmpty().isEqualTo(found);
        String oldest =
                list(byDay.resolve("expected")).stream()
                        .filter(file -> !file.endsWith("0.tsv"))
                        .min(Comparator.comparingLong(file -> file.toFile().length()))
                        .orElseThrow()
                        .getFileName()
                        .toString()
                        .replace(".tsv", "");
        String future =
                "SELECT sum(n) FROM "
                        + call(byDay)
                        + " WHERE toYear(ts + INTERVAL 1 DAY) = 2000 SETTINGS iceberg_snapshot_id = "
                        + oldest;
        assertThat(database.value(future)).isEqualTo("\\N");
        database.assertRefuses(future + ", use_data_skipping = 0", "does not exist");
    }

    @Test
    void bloomFiltersRuleOutWhatLiesBetweenTheBounds(@TempDir Path folder) throws IOException {
        // The library writes no filter for a column that has a dictionary, so the files are
        // pyarrow's.
        Path table = copy("t2", folder);
        for (Path file : list(table.resolve("data"))) {
            Files.write(
                    file,
                    Files.readAllBytes(
                            Path.of("../engine/src/test/resources/parquet/indexed-1.parquet")));
        }
        edit(
                table,
                metadata -> {
                    addColumn(metadata, "string");
                    ((ObjectNode) metadata.get("properties"))
                            .put(
                                    "schema.name-mapping.default",
                                    "[{\"field-id\": 900, \"names\": [\"name\"]}]");
                });
        List<String> read = new ArrayList<>();
        for (String filter :
                List.of("v = 'n1x'", "v IN ('n1x', 'n2x')", "v > 'n1x' AND v < 'n1y'")) {
            assertThat(
                            database.rows(
                                    "SELECT v FROM "
                                            + call(table)
                                            + " WHERE "
                                            + filter
                                            + " SETTINGS log_comment = '"
                                            + read.size()
                                            + "'"))
                    .isEmpty();
            read.add(
                    database.value(
                            "SELECT read_rows > 0 FROM system.query_log WHERE log_comment = '"
                                    + read.size()
                                    + "'"));
        }
        assertThat(read).containsExactly("0", "0", "1");
    }

    private static void addColumn(ObjectNode metadata, String type) {
        metadata.get("schemas")
                .forEach(schema ->
                        ((ArrayNode) schema.get("fields"))
                                .addObject()
                                .put("id", 900)
                                .put("name", "v")
                                .put("required", false)
                                .put("type", type));
    }

    @Test
    void aTimeFindsTheSnapshotThatWasCurrent() throws IOException {
        Path table = tables.resolve("t0");
        JsonNode log = JSON.readTree(lastMetadata(table).toFile()).get("snapshot-log");
        String query = "SELECT * FROM " + call(table) + " SETTINGS ";
        for (int i = 1; i < 4; i++) {
            long time = log.get(i).get("timestamp-ms").asLong();
            String moment = "'" + Instant.ofEpochMilli(time) + "'";
            assertThat(
                            database.rows(
                                    "SELECT * FROM "
                                            + call(table)
                                            + " FOR SYSTEM_TIME AS OF "
                                            + moment))
                    .isEqualTo(database.rows(query + "iceberg_timestamp_ms = " + time));
            assertThat(
                            database.rows(
                                    "SELECT * FROM "
                                            + call(table)
                                            + " BEFORE(TIMESTAMP => "
                                            + moment
                                            + ") AS t"))
                    .isEqualTo(database.rows(query + "iceberg_timestamp_ms = " + (time - 1)));
            assertThat(database.rows(query + "iceberg_timestamp_ms = " + time))
                    .isEqualTo(
                            database.rows(
                                    query
                                            + "iceberg_snapshot_id = "
                                            + log.get(i).get("snapshot-id")));
            assertThat(database.rows(query + "iceberg_timestamp_ms = " + (time - 1)))
                    .isEqualTo(
                            database.rows(
                                    query
                                            + "iceberg_snapshot_id = "
                                            + log.get(i - 1).get("snapshot-id")));
        }
        database.assertRefuses(query + "iceberg_timestamp_ms = 5", "no snapshot as old as");
        database.assertRefuses("SELECT * FROM numbers(3) AT(OFFSET => -1)", "keeps no history");
        database.assertRefuses(query + "iceberg_snapshot_id = -5", "no snapshot -5");
        database.assertRefuses(
                query + "iceberg_snapshot_id = 5, iceberg_timestamp_ms = 5", "not both");
    }

    @Test
    void theCurrentMetadataFileIsFoundOrTheDoubtIsNamed(@TempDir Path folder) throws IOException {
        Path table = copy("t0", folder);
        Path last = lastMetadata(table);
        String query = "SELECT * FROM " + call(table);
        Path rival =
                Files.copy(
                        last,
                        last.resolveSibling(
                                last.getFileName()
                                        .toString()
                                        .replaceFirst("-.*", "-rival.metadata.json")));
        database.assertRefuses(query, "have the same version");
        assertThat(database.rows("SELECT * FROM " + call(last)))
                .containsExactlyInAnyOrderElementsOf(currentRows(table));
        Files.move(rival, last.resolveSibling("v10.metadata.json"));
        database.assertRefuses(query, "two series");
        for (Path file : list(table.resolve("metadata"))) {
            if (file.getFileName().toString().matches("0.*json")) {
                Files.delete(file);
            }
        }
        Files.writeString(last.resolveSibling("v9.metadata.json"), "{}");
        Files.writeString(last.resolveSibling("version-hint.text"), "9\r\n");
        assertThat(database.rows(query)).containsExactlyInAnyOrderElementsOf(currentRows(table));
        Files.writeString(last.resolveSibling("version-hint.text"), "11");
        database.assertRefuses(query, "does not name the last file");
        database.assertRefuses("SELECT * FROM " + call(folder), "is no Iceberg table");
    }

    @Test
    void whatCannotBeReadIsRefusedByName(@TempDir Path folder) throws IOException {
        Path table = copy("t0", folder);
        edit(table, metadata -> addColumn(metadata, "variant"));
        database.assertRefuses("SELECT * FROM " + call(table), "the type variant");
        assertThat(database.rows("SELECT id FROM " + call(table)))
                .hasSameSizeAs(currentRows(table));
        edit(table, metadata -> metadata.put("format-version", 4));
        database.assertRefuses("SELECT id FROM " + call(table), "format version 4");
    }

    @Test
    void aManifestThatIsCutLosesNoRowsSilently(@TempDir Path folder) throws IOException {
        Path table = copy("t2", folder);
        for (Path file : list(table.resolve("metadata"))) {
            if (file.toString().endsWith("-m0.avro")) {
                Files.write(
                        file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 30));
            }
        }
        database.assertRefuses(
                "SELECT count() FROM " + call(table), "is no valid file of an Iceberg table");
    }

    @Test
    void filesWithoutIdsAreReadThroughTheNameMapping(@TempDir Path folder) throws IOException {
        Path table = copy("t2", folder);
        for (Path file : list(table.resolve("data"))) {
            database.run(
                    "INSERT INTO FUNCTION file('"
                            + file
                            + "') SETTINGS engine_file_truncate_on_insert = 1 SELECT toInt16(7) AS old, toDate('2024-01-02') AS ts");
        }
        String query =
                "SELECT DISTINCT id, ts, u FROM "
                        + call(table)
                        + " SETTINGS iceberg_snapshot_id = "
                        + JSON.readTree(lastMetadata(table).toFile())
                                .at("/snapshots/0/snapshot-id");
        database.assertRefuses(query, "schema.name-mapping.default");
        edit(
                table,
                metadata ->
                        ((ObjectNode) metadata.get("properties"))
                                .put(
                                        "schema.name-mapping.default",
                                        "[{\"field-id\": 1, \"names\": [\"id\", \"old\"]}, {\"field-id\": 4, \"names\": [\"ts\"]}]"));
        assertThat(database.rows(query)).containsExactly("7|2024-01-02 00:00:00.000000|\\N");
    }

    @Test
    void metadataLeadsNowhereThatTheUserMayNotRead(@TempDir Path folder) throws IOException {
        Path allowed = Files.createDirectory(folder.resolve("allowed"));
        Path table = copy("t0", allowed);
        Path outside = Files.writeString(folder.resolve("outside.avro"), "private");
        TableFiles files =
                new TableFiles(
                        new LocalFolder(FileAccess.within(allowed)), "t0", "s3://warehouse/t0");
        for (String location :
                List.of(
                        "s3://warehouse/t0/../../outside.avro",
                        "file://" + outside,
                        outside.toString(),
                        "s3://warehouse/t00/a",
                        "../outside.avro")) {
            assertThatThrownBy(() -> files.open(location))
                    .as(location)
                    .hasMessageMatching(".*(is not inside|neither below).*");
        }
        database.run("CREATE USER guest IDENTIFIED BY 'guest password'");
        assertThatThrownBy(() -> database.rowsAs("guest", "SELECT * FROM " + call(table)))
                .hasMessageContaining("FILE");
    }

    @Test
    void aTableInABucketIsReadThroughCutAnswers(@TempDir Path folder) throws IOException {
        System.setProperty("aws.disableEc2Metadata", "true");
        System.setProperty("aws.region", "us-east-1");
        Path table = tables.resolve("t1");
        try (Minio minio = new Minio(folder);
                FaultyProxy proxy = new FaultyProxy(minio.port)) {
            String url = "http://127.0.0.1:" + proxy.port() + "/" + Minio.BUCKET + "/lake";
            try (Bucket bucket =
                            new Bucket(
                                    S3Address.parse(url),
                                    new S3Login.Keys(Minio.KEY_ID, Minio.SECRET, null),
                                    () -> {});
                    Stream<Path> files = Files.walk(table)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    try (AtomicOutput output =
                            bucket.object("lake/" + table.relativize(file))
                                    .create(WritableLocation.IfExists.FAIL)) {
                        Files.copy(file, output.stream());
                        output.commit();
                    }
                }
            }
            AtomicInteger count = new AtomicInteger();
            proxy.spoil(_ ->
                    count.incrementAndGet() % 10 == 0
                            ? FaultyProxy.Fault.CUT_ANSWER
                            : FaultyProxy.Fault.NONE);
            String query =
                    "SELECT * FROM icebergS3('"
                            + url
                            + "', '"
                            + Minio.KEY_ID
                            + "', '"
                            + Minio.SECRET
                            + "')";
            assertThat(database.rows(query))
                    .containsExactlyInAnyOrderElementsOf(currentRows(table));
            database.assertRefuses("CREATE VIEW v AS " + query, "cannot hold a password");
            assertThat(database.rows("EXPLAIN " + query))
                    .noneMatch(line -> line.contains(Minio.SECRET));
            assertThat(database.rows("SELECT * FROM system.query_log"))
                    .anyMatch(line -> line.contains("icebergS3("))
                    .noneMatch(line -> line.contains(Minio.SECRET));
        }
    }
}
