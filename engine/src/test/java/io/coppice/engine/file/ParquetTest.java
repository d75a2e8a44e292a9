package io.coppice.engine.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Parquet files, with DuckDB as the other reader and writer.
class ParquetTest {
    private static final String DUCKDB_ROWS =
            """
            SELECT i AS id, i % 3 = 0 AS b, (i % 256 - 128)::TINYINT AS i8, (i * 3 - 30000)::SMALLINT AS i16,
              (i * -70001)::INT AS i32, (i % 256)::UTINYINT AS u8, (i * 3)::USMALLINT AS u16,
              (4294967295 - i)::UINTEGER AS u32, hash(i) AS u64, (i / 7)::FLOAT AS f32,
              CASE i % 1000 WHEN 1 THEN 'nan'::DOUBLE WHEN 2 THEN NULL ELSE i / -3 END AS f64,
              (i / -100)::DECIMAL(7, 2) AS d7, (i * 1234567.891)::DECIMAL(18, 3) AS d18,
              (i - 9000)::DECIMAL(10, 0) * 123456789012345678901.5 AS d38,
              CASE WHEN i % 5 > 0 THEN 'é' || i % 50 END AS few, md5(i::TEXT) AS many, unhex('ff' || md5(i::TEXT)) AS bytes,
              DATE '0001-01-01' + (i * 100)::INT AS day, make_timestamp(i * -1234567891234)::TIMESTAMPTZ AS at,
              md5(i::TEXT)::UUID AS uuid, [[x, NULL][1:x] FOR x IN range(i % 4)] AS lists,
              {'n': nullif(i % 3, 0), 'all pairs': [{'key': 'a', 'x': x} FOR x IN range(i % 3)]} AS struct,
              map(['k', 'l'][1:i % 3], [i, NULL][1:i % 3]) AS map, NULL::INT AS nothing
            FROM range(9000) t(i)\
            """;
    private static Folder folder;
    private static Connection duckDb;

    @BeforeAll
    static void open(@TempDir Path root) throws Exception {
        folder = new Folder(root);
        duckDb = DriverManager.getConnection("jdbc:duckdb:");
        duck("SET threads = 1; SET TimeZone = 'UTC'; CREATE TABLE t AS " + DUCKDB_ROWS);
    }

    @AfterAll
    static void close() throws Exception {
        folder.close();
        duckDb.close();
    }

    /// Runs SQL in which `@` stands for the folder, and gives the first value of its answer.
    private static String duck(String sql) throws SQLException {
        try (Statement statement = duckDb.createStatement()) {
            ResultSet rows =
                    statement.execute(sql.replace("@", folder.path + "/"))
                            ? statement.getResultSet()
                            : null;
            return rows != null && rows.next() ? rows.getString(1) : "";
        }
    }

    @Test
    void everyTypeComesBackToDuckDbInEveryCodecAndEncoding() throws Exception {
        List<String> theirs =
                List.of(
                        "snappy",
                        "zstd, PARQUET_VERSION V2",
                        "gzip, PARQUET_VERSION V2, DICTIONARY_SIZE_LIMIT 0",
                        "lz4, ROW_GROUP_SIZE 4096",
                        "brotli");
        List<String> ours = List.of("zstd", "snappy", "lz4", "gzip", "none");
        for (int i = 0; i < theirs.size(); i++) {
            duck("COPY t TO '@in.parquet' (COMPRESSION " + theirs.get(i) + ")");
            folder.export(
                    "out" + i + ".parquet",
                    "SELECT * FROM file('in.parquet') SETTINGS output_format_parquet_compression_method = '"
                            + ours.get(i)
                            + "'",
                    "Parquet");
            String back = "'@out" + i + ".parquet'";
            assertThat(
                            duck(
                                    "SELECT count(*) FROM t JOIN "
                                            + back
                                            + " o USING (id) WHERE t IS NOT DISTINCT FROM o"))
                    .as(theirs.get(i))
                    .isEqualTo("9000");
        }
        assertThat(duck("SELECT list(column_type) FROM (DESCRIBE '@out0.parquet')"))
                .isEqualTo(duck("SELECT list(column_type) FROM (DESCRIBE t)"));
        assertThat(
                        folder.ask(
                                "SELECT i8, u32, d7, d38, few, day, at, lists, struct, map FROM file('out0.parquet') WHERE id = 2"))
                .isEqualTo(
                        "-126\t4294967293\t-0.02\t-1110864187533086418755697\té2\t0001-07-20\t1969-12-03 10:07:44.217532\t[[],[1]]\t(2,[('a',0),('a',1)])\t{'k':2,'l':NULL}");
    }

    @Test
    void typesThatParquetLacksFillTheirColumnsAgain() {
        String columns =
                " (e Enum8('a' = 5, 'b' = -1), t DateTime, s DateTime64(1), n DateTime64(9), d Date, j json, v4 IPv4, v6 Nullable(IPv6), m Map(Date, IPv4), a Array(Nullable(UUID)), extra UInt8 DEFAULT 7) ORDER BY t";
        folder.ask("CREATE TABLE a" + columns);
        folder.ask("CREATE TABLE b" + columns);
        folder.ask(
                "INSERT INTO a SELECT ['a', 'b'][number % 2 + 1], number, '1950-01-01 00:00:00.7', '2024-01-01 00:00:00.123456789', '2149-01-01', '{}', number, '2001:db8::1', map(today(), '1.2.3.4'), [NULL, generateUUIDv4()], 7 FROM numbers(50)");
        folder.run(
                "INSERT INTO b FORMAT Parquet",
                "Null",
                folder.run(
                        "SELECT j, e, t AS T, s, n, d, a, v4, v6, m FROM a",
                        "Parquet",
                        new byte[0]));
        assertThat(folder.ask("SELECT * FROM b ORDER BY t"))
                .isEqualTo(folder.ask("SELECT * FROM a ORDER BY t"))
                .hasLineCount(50);
        folder.ask("TRUNCATE TABLE b");
        folder.run(
                "INSERT INTO b FORMAT RowBinaryWithNamesAndTypes",
                "Null",
                folder.run("SELECT * FROM a", "RowBinaryWithNamesAndTypes", new byte[0]));
        assertThat(folder.ask("SELECT * FROM b ORDER BY t"))
                .isEqualTo(folder.ask("SELECT * FROM a ORDER BY t"));
    }

    @Test
    void rowGroupsAreSkippedWithoutChangingAnAnswer() throws Exception {
        duck("COPY t TO '@theirs.parquet' (ROW_GROUP_SIZE 2048)");
        folder.export(
                "ours.parquet",
                "SELECT * FROM file('theirs.parquet') SETTINGS output_format_parquet_row_group_size = 2048",
                "Parquet");
        for (String file : List.of("ours", "theirs")) {
            String query = "SELECT count(), sum(id) FROM file('" + file + ".parquet') WHERE ";
            for (String filter :
                    List.of(
                            "id = 5000",
                            "toYear(at) = 1969",
                            "u32 > 4294967000",
                            "d38 > -300000000000000000000",
                            "nothing = 1",
                            "f32 < 1",
                            "day < '0002-01-01'",
                            "isNaN(f64)",
                            "NOT f64 <= 0",
                            "few IS NULL",
                            "few > 'z'",
                            "few = 'é7'",
                            "i8 = -7",
                            "u8 = 200",
                            "b",
                            "u64 > 18446000000000000000",
                            "1 / f32 < 0",
                            "uuid < '01000000-0000-0000-0000-000000000000'")) {
                assertThat(folder.ask(query + filter + " SETTINGS use_data_skipping = 0"))
                        .as(filter)
                        .isEqualTo(folder.ask(query + filter));
            }
            for (String filter :
                    List.of(
                            "intDiv(id, 100) = 50",
                            "toYear(at) = 1969",
                            "u32 > 4294967000",
                            "f32 < 1",
                            "nothing = 1")) {
                folder.ask(query + filter);
                assertThat(folder.rowsRead).as(filter).isLessThanOrEqualTo(2048);
            }
        }
    }

    @Test
    void aDamagedFileGivesRowsOrAClearError() throws Exception {
        duck(
                "COPY (FROM t LIMIT 40) TO '@small.parquet' (COMPRESSION uncompressed, PARQUET_VERSION V2)");
        byte[] whole = Files.readAllBytes(folder.path.resolve("small.parquet"));
        Random random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 60; i++) {
            byte[] damaged = whole.clone();
            damaged[random.nextInt(whole.length)] = (byte) random.nextInt();
            folder.write("damaged.parquet", damaged);
            try {
                folder.ask("SELECT * FROM file('damaged.parquet')");
            } catch (CoppiceException refusal) {
                assertThat(refusal).hasMessageContaining("damaged.parquet");
                refused++;
            }
        }
        assertThat(refused).isPositive();
        folder.write("cut.parquet", Arrays.copyOf(whole, whole.length / 2));
        assertThatThrownBy(() -> folder.ask("SELECT * FROM file('cut.parquet')"))
                .hasMessageContaining("cut short");
    }

    /// The files are pyarrow's. `indexed.py` beside them writes them.
    @ParameterizedTest
    @ValueSource(strings = {"indexed-1.parquet", "indexed-2.parquet"})
    void pagesAndBloomFiltersSkipWithoutChangingAnAnswer(String name) throws IOException {
        Files.copy(Path.of("src/test/resources/parquet", name), folder.path.resolve(name));
        String query = "SELECT * FROM file('" + name + "') WHERE ";
        Random random = new Random(Long.getLong("coppice.seed", 1));
        List<String> filters =
                List.of(
                        "id = $",
                        "id BETWEEN $ AND $ + 300",
                        "id % 1000 = $ % 1000",
                        "scattered = $",
                        "scattered IN ($, $)",
                        "small = -($ % 100)",
                        "name = 'n$'",
                        "name != 'n$' AND id > 2900",
                        "stage IS NULL AND id > $",
                        "stage = 'stage 0' || toString($ % 10)",
                        "NOT level >= -$",
                        "has(list, $)",
                        "level = $ / -4 OR id = $ OR isNaN(level)",
                        "empty(list) AND id < $");
        for (int round = 0; round < 100; round++) {
            String sql =
                    query
                            + Pattern.compile("\\$")
                                    .matcher(filters.get(round % filters.size()))
                                    .replaceAll(_ -> "" + random.nextInt(3000))
                            + " ORDER BY id";
            assertThat(folder.ask(sql))
                    .as(sql)
                    .isEqualTo(folder.ask(sql + " SETTINGS use_data_skipping = 0"));
        }
        for (String filter : List.of("id = 2999", "intDiv(id, 10) = 77", "has(list, 1234)")) {
            folder.ask(query + filter);
            assertThat(folder.rowsRead).as(filter).isLessThanOrEqualTo(100);
        }
        assertThat(
                        folder.ask(
                                "SELECT count() FROM file('"
                                        + name
                                        + "') WHERE key = '00000010-0000-0000-0000-000000000000'"))
                .isEqualTo("1");
        for (String filter :
                List.of(
                        "scattered = 3001",
                        "name IN ('n1x', 'n2x')",
                        "key = '00000010-0000-0000-0000-000000000001'")) {
            folder.ask(query + filter);
            assertThat(folder.rowsRead).as(filter).isZero();
        }
    }

    private static final String NULL_COMPOSITES =
"""
SELECT number AS id, if(id % 3 = 0, NULL, [if(id % 2 = 0, NULL, [id]), []]) AS a,
if(id % 2 = 0, NULL, map('k', if(id % 3 = 0, NULL, (id, 'x')))) AS m,
if(id % 4 = 0, NULL, (id, if(id % 3 = 0, NULL, range(id % 3)))) AS t FROM numbers(20000)\
""";

    @Test
    void nullListsMapsAndStructsStayNull() throws IOException {
        folder.export("nulls.parquet", NULL_COMPOSITES, "Parquet");
        assertThat(folder.ask("SELECT * FROM file('nulls.parquet') ORDER BY id"))
                .isEqualTo(folder.ask(NULL_COMPOSITES));
    }

    @Test
    void columnsThatCannotBeNullTakeTheDefaultForNullListsAndStructs() throws IOException {
        byte[] file = folder.run(NULL_COMPOSITES + " LIMIT 5", "Parquet", new byte[0]);
        folder.ask(
                "CREATE TABLE plain (id Int8, a Array(Array(Int8)), m Map(String, Tuple(Int8, String)), t Tuple(Int8, Array(Int8))) ORDER BY id");
        folder.run("INSERT INTO plain FORMAT Parquet", "Null", file);
        assertThat(folder.ask("SELECT a, m, t FROM plain WHERE id IN (0, 2, 3) ORDER BY id"))
                .isEqualTo("[]\t{}\t(0,[])\n[[],[]]\t{}\t(2,[0,1])\n[]\t{'k':(0,'')}\t(3,[])");
        assertThatThrownBy(() ->
                        folder.run(
                                "INSERT INTO plain SETTINGS input_format_null_as_default = 0 FORMAT Parquet",
                                "Null",
                                file))
                .hasMessageContaining("NULL");
    }

    @Test
    void theFieldsOfAStructSkipRowGroups() throws IOException {
        folder.export(
                "structs.parquet",
                "SELECT if(number % 9 = 0, NULL, (number, 'x')) AS t FROM numbers(1000) SETTINGS output_format_parquet_row_group_size = 100",
                "Parquet");
        assertThat(folder.ask("SELECT count() FROM file('structs.parquet') WHERE t.1 > 990"))
                .isEqualTo("8");
        assertThat(folder.rowsRead).isEqualTo(100);
    }

    @Test
    void listsAndMapsSkipRowGroups() throws IOException {
        folder.export(
                "lists.parquet",
                """
                SELECT number AS n, multiIf(n % 9 = 0 OR n < 100, NULL, n < 200, [], [n, if(n % 7 = 0, NULL, n)]) AS a,
                       map(toString(intDiv(n, 100)), n) AS m, [[(n, 'x')], []] AS deep
                FROM numbers(1000) SETTINGS output_format_parquet_row_group_size = 100\
                """,
                "Parquet");
        String query = "SELECT count(), sum(n) FROM file('lists.parquet') WHERE ";
        for (String filter : List.of("has(a, 555)", "mapContains(m, '5')", "m['5'] = 555")) {
            assertThat(folder.ask(query + filter)).as(filter).doesNotStartWith("0");
            // The first two row groups have no element, and so no statistics for it.
            assertThat(folder.rowsRead).as(filter).isLessThanOrEqualTo(300);
        }
        for (String filter :
                List.of(
                        "a IS NULL",
                        "deep[1][1].1 = 555",
                        "a IS NOT NULL",
                        "empty(a)",
                        "has(a, NULL)",
                        "NOT has(a, 555)",
                        "a[2] IS NULL",
                        "a[3] IS NULL",
                        "m['x'] = 0",
                        "deep[2][1].1 = 0",
                        "arrayAll(x -> x > 500, a)",
                        "length(a) = 2")) {
            assertThat(folder.ask(query + filter))
                    .as(filter)
                    .isEqualTo(folder.ask(query + filter + " SETTINGS use_data_skipping = 0"));
        }
    }
}
