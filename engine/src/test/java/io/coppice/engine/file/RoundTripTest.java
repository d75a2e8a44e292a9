package io.coppice.engine.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.coppice.core.error.CoppiceException;
import io.coppice.formats.Format;
import io.coppice.formats.Formats;
import io.coppice.formats.input.InputFormat;
import io.coppice.formats.text.Syntax;
import io.coppice.sql.syntax.Quoting;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Seeded values of every type, through every format that is both written and read.
class RoundTripTest extends FolderFixture {
    private static final long SEED = Long.getLong("coppice.seed", 20_250_301);
    private static final int ROWS = 40;
    private static final List<String> PIECES =
            List.of(
                    "\\", "\\N", "'", "\"", "\t", "\n", "\r", "\0", ",", ";", "=", " ", "[", ")",
                    "{", ":", "#", "NULL", "n/a", "Total", "é", "😀", "x", "1");
    private static final Random RANDOM = new Random(SEED);

    /// A type, and a source of SQL literals of it.
    private record Values(String type, Supplier<String> next) {}

    private static String text() {
        String text =
                RANDOM.ints(RANDOM.nextInt(5), 0, PIECES.size())
                        .mapToObj(PIECES::get)
                        .collect(Collectors.joining());
        return Quoting.string(text);
    }

    private static Values oneOf(String type, String... literals) {
        return new Values(type, () -> literals[RANDOM.nextInt(literals.length)]);
    }

    private static Values integers(int bits, boolean signed) {
        return new Values(
                (signed ? "Int" : "UInt") + bits,
                () -> {
                    long word =
                            List.of(0L, -1L, Long.MIN_VALUE, Long.MAX_VALUE, RANDOM.nextLong())
                                    .get(RANDOM.nextInt(5));
                    return signed
                            ? Long.toString(word >> (64 - bits))
                            : Long.toUnsignedString(word >>> (64 - bits));
                });
    }

    private static Values decimals(int precision, int scale) {
        return new Values(
                "Decimal(" + precision + ", " + scale + ")",
                () ->
                        "'"
                                + (RANDOM.nextBoolean() ? "-" : "")
                                + new BigDecimal(
                                                new BigInteger(128, RANDOM)
                                                        .mod(BigInteger.TEN.pow(precision)),
                                                scale)
                                        .toPlainString()
                                + "'");
    }

    private static List<Values> singles() {
        List<Values> all = new ArrayList<>();
        Stream.of(8, 16, 32, 64)
                .forEach(bits -> all.addAll(List.of(integers(bits, true), integers(bits, false))));
        all.addAll(
                List.of(
                        new Values("String", RoundTripTest::text),
                        oneOf("Bool", "true", "false"),
                        oneOf("FixedString(3)", "''", "'a'", "'\\0é'", "'a,\\''"),
                        new Values(
                                "Float32", () -> "'" + (float) RANDOM.nextGaussian() * 1e20f + "'"),
                        new Values(
                                "Float64",
                                () ->
                                        "'"
                                                + Math.scalb(
                                                        RANDOM.nextGaussian(),
                                                        RANDOM.nextInt(-1070, 1000))
                                                + "'"),
                        decimals(9, 2),
                        decimals(18, 18),
                        decimals(38, 10),
                        decimals(76, 30),
                        oneOf("Int128", "-1", "0", "-170141183460469231731687303715884105728"),
                        oneOf("UInt256", "258", BigInteger.TWO.pow(255).toString()),
                        oneOf("Date", "'1970-01-01'", "'2149-06-06'"),
                        oneOf("Date32", "'1900-01-01'", "'2299-12-31'"),
                        oneOf(
                                "DateTime('Asia/Kolkata')",
                                "'1970-01-01 05:30:01'",
                                "'2106-01-01 23:59:59'"),
                        oneOf(
                                "DateTime64(3, 'UTC')",
                                "'0001-01-01 00:00:00.001'",
                                "'9999-12-31 23:59:59.999'"),
                        oneOf(
                                "DateTime64(9)",
                                "'1969-12-31 23:59:59.999999999'",
                                "'2262-01-01 00:00:00.000000001'"),
                        new Values(
                                "UUID",
                                () -> "'" + new UUID(RANDOM.nextLong(), RANDOM.nextLong()) + "'"),
                        oneOf("Enum8('it\\'s' = -1, 'a\\\\b\\t\"' = 2, '2' = 3)", "-1", "2", "3"),
                        oneOf("Enum16('' = 1000, 'NULL' = 2)", "1000", "2"),
                        oneOf("IPv4", "'0.0.0.0'", "'192.0.2.255'"),
                        oneOf("IPv6", "'::'", "'2001:db8::1'", "'::ffff:192.0.2.1'"),
                        oneOf(
                                "json",
                                "'{\"a\": [1, \"\\\\\"\\\\n\\'\"]}'",
                                "'[]'",
                                "'\"x\"'",
                                "'1.50'"),
                        oneOf("jsonb", "'{\"b\": {\"c\": \"\\\\\\\\\"}}'", "'true'")));
        return all;
    }

    private static Values nullable(Values values) {
        return new Values(
                "Nullable(" + values.type + ")",
                () -> RANDOM.nextInt(4) == 0 ? "NULL" : values.next.get());
    }

    private static String some(Supplier<String> next) {
        return Stream.generate(next).limit(RANDOM.nextInt(3)).collect(Collectors.joining(","));
    }

    private static Values array(Values values) {
        return new Values("Array(" + values.type + ")", () -> "[" + some(values.next) + "]");
    }

    /// Each single type bare, nullable, and inside each kind of container.
    private static List<Values> columns() {
        List<Values> columns = new ArrayList<>();
        columns.add(array(nullable(oneOf("Map(Int8, Int8)", "{}", "{1:2}"))));
        for (Values single : singles()) {
            columns.addAll(
                    List.of(
                            single,
                            nullable(single),
                            array(array(nullable(single))),
                            nullable(array(nullable(array(single)))),
                            nullable(
                                    new Values(
                                            "Tuple(a " + single.type + ", b Nullable(Array(Int8)))",
                                            () ->
                                                    "("
                                                            + single.next.get()
                                                            + ","
                                                            + oneOf("", "NULL", "[]", "[1]")
                                                                    .next
                                                                    .get()
                                                            + ")")),
                            new Values(
                                    "Map(String, " + single.type + ")",
                                    () -> "{" + some(() -> text() + ":" + single.next.get()) + "}"),
                            new Values(
                                    "Array(Tuple(`a b` String, c " + single.type + "))",
                                    () ->
                                            "["
                                                    + some(() ->
                                                            "("
                                                                    + text()
                                                                    + ","
                                                                    + single.next.get()
                                                                    + ")")
                                                    + "]")));
        }
        return columns;
    }

    private static List<String> formats() {
        return Formats.all(Format.Trait.WRITTEN).stream()
                .map(Format::title)
                .filter(name -> {
                    try {
                        return InputFormat.named(name).syntax() != Syntax.LINE;
                    } catch (CoppiceException onlyWritten) {
                        return false;
                    }
                })
                .toList();
    }

    private static List<String> cells(String table) {
        byte[] text = folder.run("SELECT * FROM " + table + " ORDER BY id", "TSKV", new byte[0]);
        return List.of(new String(text, StandardCharsets.ISO_8859_1).split("[\t\n]"));
    }

    private static void assertComesBack(String table, List<String> formats) {
        String dump = "SELECT * FROM " + table + " ORDER BY id";
        List<String> expected = cells(table);
        formats.forEach(format ->
                assertThatCode(
                                () -> {
                                    folder.ask("CREATE OR REPLACE TABLE copy AS " + table);
                                    folder.run(
                                            "INSERT INTO copy FORMAT " + format,
                                            "Null",
                                            folder.run(dump, format, new byte[0]));
                                    List<String> found = cells("copy");
                                    assertThat(found.size()).isEqualTo(expected.size());
                                    assertThat(
                                                    IntStream.range(0, found.size())
                                                            .filter(cell ->
                                                                    !found.get(cell)
                                                                            .equals(
                                                                                    expected.get(
                                                                                            cell)))
                                                            .mapToObj(cell ->
                                                                    found.get(cell)
                                                                            + " for "
                                                                            + expected.get(cell)))
                                            .isEmpty();
                                })
                        .as("%s, seed %d", format, SEED)
                        .doesNotThrowAnyException());
    }

    @Test
    void everyTypeComesBackFromEveryFormat() {
        List<Values> columns = columns();
        folder.ask(
                "CREATE TABLE wide (id UInt8, "
                        + IntStream.range(0, columns.size())
                                .mapToObj(i -> "c" + i + " " + columns.get(i).type)
                                .collect(Collectors.joining(", "))
                        + ") ORDER BY id");
        folder.insert(
                "INSERT INTO wide FORMAT Values",
                IntStream.range(0, ROWS)
                        .mapToObj(row ->
                                "("
                                        + row
                                        + ","
                                        + columns.stream()
                                                .map(column -> column.next.get())
                                                .collect(Collectors.joining(","))
                                        + ")")
                        .collect(Collectors.joining()));
        assertThat(formats()).hasSizeGreaterThan(20);
        assertComesBack("wide", formats());
    }

    @Test
    void rowsOfTextAloneAreNeverTakenForTitlesOrFooters() {
        for (int table = 0; table < 3; table++) {
            folder.ask(
                    "CREATE OR REPLACE TABLE words (id String, note Nullable(String)) ORDER BY id");
            folder.insert(
                    "INSERT INTO words FORMAT Values",
                    Stream.generate(RoundTripTest::text)
                            .distinct()
                            .limit(ROWS)
                            .map(id ->
                                    "("
                                            + id
                                            + ","
                                            + (RANDOM.nextInt(4) == 0 ? "NULL" : text())
                                            + ")")
                            .collect(Collectors.joining()));
            assertComesBack(
                    "words",
                    formats().stream()
                            .filter(name -> name.startsWith("CSV") || name.startsWith("Tab"))
                            .toList());
        }
    }

    /// JSON has no spelling for these.
    @Test
    void bytesInfinitiesAndStatesComeBackFromAllButJson() {
        folder.ask(
                "CREATE TABLE odd ORDER BY id AS SELECT number AS id, unhex('ff00c3') AS bytes, [bytes] AS list, [nan, inf, -inf, -0.0][number + 1] AS f, [f] AS fs, uniqState(number) AS state FROM numbers(4) GROUP BY number");
        assertComesBack(
                "odd", formats().stream().filter(name -> !name.startsWith("JSON")).toList());
    }

    private static String written(String format, int rows, int nullRow) {
        String sql =
                "SELECT if(number = " + nullRow + ", NULL, ['x']) AS a FROM numbers(" + rows + ")";
        return new String(folder.run(sql, format, new byte[0]), StandardCharsets.ISO_8859_1);
    }

    @Test
    void binaryHeadersNameNullableArraysOnlyWhereOneIsNull() {
        for (String format : List.of("Native", "RowBinaryWithNamesAndTypes")) {
            assertThat(written(format, 3, -1)).contains("Array(String)").doesNotContain("Nullable");
            assertThat(written(format, 3, 2)).contains("Nullable(Array(String))");
            assertThat(written(format, 100_000, 99_999)).contains("Nullable(Array(String))");
        }
    }

    @Test
    void rowsThatWaitForTheirHeaderComeBackWhole() {
        folder.ask(
                """
                CREATE TABLE late ORDER BY id AS SELECT number AS id, if(id = 69999, NULL, [repeat('x', id % 200)]) AS a,
                    if(id = 99999, NULL, (if(id = 9000, NULL, map(id, 0.5)), toFixedString('ab', 3), toDecimal128(id, 2), nullIf(id, 5))) AS t
                FROM numbers(70000)\
                """);
        assertComesBack("late", List.of("RowBinaryWithNamesAndTypes"));
    }
}
