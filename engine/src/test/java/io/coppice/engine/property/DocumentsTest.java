package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.session.Engine;
import io.coppice.storage.FakeDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/// Documents and maps that parts hold by path, through a random history of writes. Every query
/// gives the same with and without skipping, and the same as over the documents' text, which is
/// stored whole.
class DocumentsTest {
    private static final int SEEDS = Integer.getInteger("coppice.rounds", 3);
    private static final Path DIRECTORY = Path.of("/data");
    private static final String MAP = "Map(String, Nullable(String))";

    private static final List<String> OF_ANY =
            List.of(
                    "JSONExtractInt(doc, $) = 7",
                    "JSONExtractInt(doc, $) BETWEEN 100 AND 130",
                    "JSONExtractUInt(doc, $) > 0",
                    "JSONExtractFloat(doc, $) > 1",
                    "JSONExtractString(doc, $) = 'x'",
                    "JSONExtractString(doc, $) = ''",
                    "JSONHas(doc, $)",
                    "NOT JSONHas(doc, $)",
                    "JSONExtractRaw(doc, $) = '1.50'",
                    "JSONExtractBool(doc, $)",
                    "JSONType(doc, $) = 'Object'",
                    "JSONExtract(doc, $, 'Nullable(UInt8)') IS NULL",
                    "JSONExtractInt(doc, $, 2) = 2",
                    "jsonFieldText(doc, $) = '7'",
                    "jsonField(doc, $) IS NULL",
                    "@ IS NOT NULL",
                    "@ IS NULL",
                    "@::String = 'x'",
                    "@::String >= '2024'",
                    "@::Int64 = 503",
                    "@::Int64 = 0",
                    "@::Nullable(Int64) > 100",
                    "@::Nullable(Float64) < 0",
                    "@ = 7",
                    "@ > 1",
                    "@ = 'app'",
                    "@::Nullable(DateTime) > '2024-01-31 12:00:00'",
                    "@ IN (1, 7)",
                    "@::Nullable(Date) = '2024-01-31'",
                    "@::Nullable(DateTime64(3)) < '2024-02-01'",
                    "@::string = '7'");

    private static final List<String> OF_DYNAMIC =
            List.of(
                    "@.:Int64 > 5",
                    "@.:String = ''",
                    "@.:Date IS NOT NULL",
                    "dynamicType(@) = 'Float64'",
                    "@.:Bool");

    private static final List<String> OF_MAPS =
            List.of(
                    "doc[#] = '7'",
                    "doc[#] IS NULL",
                    "doc[#] > '5'",
                    "doc[#] != 'true'",
                    "mapContains(doc, #)",
                    "length(doc) > 4",
                    "has(mapValues(doc), '503')");

    static Stream<Object[]> histories() {
        return Stream.of(
                        "JSON",
                        "JSON(max_dynamic_paths = 3, b.c String, SKIP c.c)",
                        "json",
                        "Nullable(jsonb)",
                        "VARIANT",
                        MAP)
                .flatMap(type ->
                        IntStream.range(0, SEEDS).mapToObj(seed -> new Object[] {type, seed}));
    }

    @ParameterizedTest
    @MethodSource("histories")
    void pathsGiveWhatTheTextDoes(String type, int seed) {
        Random random = new Random(31L * seed + type.hashCode());
        RandomDocuments documents = new RandomDocuments(random, !type.startsWith("JSON"));
        FakeDisk disk = new FakeDisk();
        Coppice database = new Coppice(Engine.open(disk, DIRECTORY));
        database.run(
                "CREATE TABLE t (id UInt32, text Nullable(String), doc "
                        + type
                        + ") ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = "
                        + documents.pick(List.of(4, 16, 64)));
        for (int step = 0; step < 8; step++) {
            switch (step < 2 ? 0 : random.nextInt(8)) {
                case 0, 1, 2 -> insert(database, type, documents, 150 * step, random);
                case 3 -> database.run("DELETE FROM t WHERE id % 7 = " + step);
                case 4 -> {
                    String text = quoted(documents.next());
                    database.run(
                            "ALTER TABLE t UPDATE text = "
                                    + text
                                    + ", doc = "
                                    + read(text, type)
                                    + " WHERE id % 11 = "
                                    + step);
                }
                case 5 -> database.run("OPTIMIZE TABLE t FINAL");
                case 6 -> database.settleAfter(Duration.ofHours(step));
                default -> {
                    database.run("ALTER TABLE t ADD COLUMN more" + step + " " + type);
                    disk = disk.afterPowerCut(random);
                    database.close();
                    database = new Coppice(Engine.open(disk, DIRECTORY));
                }
            }
            check(database, type, "SELECT id, doc FROM % ORDER BY id");
            for (int query = 0; query < 8; query++) {
                ask(database, type, documents, random);
            }
        }
        assertThat(database.run("CHECK TABLE t")).allMatch(line -> line.matches("1|\\S+\t1\t.*"));
        database.close();
    }

    private static void insert(
            Coppice database, String type, RandomDocuments documents, int first, Random random) {
        String texts =
                IntStream.range(0, 1 + random.nextInt(150))
                        .mapToObj(_ ->
                                type.startsWith("Nullable") && random.nextInt(30) == 0
                                        ? "NULL"
                                        : quoted(documents.next()))
                        .collect(Collectors.joining(", "));
        database.run(
                "INSERT INTO t (id, text, doc) WITH ["
                        + texts
                        + "] AS texts SELECT "
                        + first
                        + " + i, texts[i] AS text, "
                        + read("text", type)
                        + " FROM (SELECT arrayJoin(arrayEnumerate(texts)) AS i)");
    }

    private static String quoted(String text) {
        return "'" + text.replace("\\", "\\\\") + "'";
    }

    private static String read(String text, String type) {
        return switch (type) {
            case MAP ->
                    "CAST(arrayMap(pair -> (pair.1, nullIf(pair.2, 'null')), JSONExtractKeysAndValuesRaw(assumeNotNull("
                            + text
                            + "))) AS "
                            + MAP
                            + ")";
            case "VARIANT" -> "assumeNotNull(parse_json(" + text + "))";
            default -> "CAST(" + text + " AS " + type + ")";
        };
    }

    private static void ask(
            Coppice database, String type, RandomDocuments documents, Random random) {
        List<String> path = documents.path();
        String pattern =
                documents.pick(
                        type.equals(MAP)
                                ? OF_MAPS
                                : !type.equals("VARIANT")
                                                && !type.contains("SKIP")
                                                && random.nextInt(5) == 0
                                        ? OF_DYNAMIC
                                        : OF_ANY);
        if (pattern.contains("@")
                && type.contains("SKIP")
                && path.size() > 1
                && path.subList(0, 2).equals(List.of("b", "c"))) {
            pattern = "doc.b.c = '7'";
        }
        String condition =
                pattern.replace("#", quoted(path.getFirst()))
                        .replace(
                                "$",
                                path.stream()
                                        .map(DocumentsTest::quoted)
                                        .collect(Collectors.joining(", ")))
                        .replace(
                                "@",
                                path.stream().collect(Collectors.joining("`.`", "doc.`", "`")));
        check(
                database,
                type,
                random.nextBoolean()
                        ? "SELECT id FROM % WHERE " + condition + " ORDER BY id"
                        : "SELECT "
                                + condition
                                + " AS c, count(), sum(id) FROM % GROUP BY c ORDER BY c");
    }

    /// Skipping may remove an error.
    private static void check(Coppice database, String type, String query) {
        Database.Answer expected =
                database.ask(
                        query.replace(
                                "%", "(SELECT id, " + read("text", type) + " AS doc FROM t)"));
        Database.Answer unskipped =
                database.ask(query.replace("%", "t") + " SETTINGS use_data_skipping = 0");
        Database.Answer skipped = database.ask(query.replace("%", "t"));
        assertThat(unskipped.failed())
                .as("%s fails with %s or %s", query, unskipped.error(), expected.error())
                .isEqualTo(expected.failed());
        if (expected.failed()) {
            assertThat(query).as(expected.error()).containsPattern("::|` (=|>|IN)");
        } else {
            assertThat(unskipped.lines()).as(query).isEqualTo(expected.lines());
            assertThat(skipped.lines())
                    .as("%s with skipping: %s", query, skipped.error())
                    .isEqualTo(expected.lines());
        }
    }
}
