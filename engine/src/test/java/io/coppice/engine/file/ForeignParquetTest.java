package io.coppice.engine.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.text.Words;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;

/// Parquet as other and older programs write it. The files are Coppice's own, with their footers
/// rewritten.
class ForeignParquetTest extends FolderFixture {
    private static void write(String name, String query, Consumer<FileMetaData> change)
            throws IOException {
        byte[] file = folder.run(query, "Parquet", new byte[0]);
        int start = file.length - 8 - Words.getInt(file, file.length - 8);
        FileMetaData footer =
                Util.readFileMetaData(new ByteArrayInputStream(file, start, file.length - start));
        change.accept(footer);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(file, 0, start);
        Util.writeFileMetaData(footer, out);
        out.write(
                ByteBuffer.allocate(4)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putInt(out.size() - start)
                        .array());
        out.write("PAR1".getBytes(UTF_8));
        folder.write(name, out.toByteArray());
    }

    private static ColumnMetaData firstChunk(FileMetaData footer) {
        return footer.row_groups.getFirst().columns.getFirst().meta_data;
    }

    /// Whether a file whose least value is stated too high, as `writer` wrote it, is skipped.
    private static boolean isTrusted(String writer, String type) throws IOException {
        write(
                "s.parquet",
                "SELECT CAST(number + 1 AS " + type + ") AS v FROM numbers(3)",
                footer -> {
                    footer.setCreated_by(writer);
                    firstChunk(footer)
                            .statistics
                            .setMin_value(firstChunk(footer).statistics.getMax_value());
                });
        return folder.ask("SELECT count() FROM file('s.parquet') WHERE v < CAST(2 AS " + type + ")")
                .equals("0");
    }

    @Test
    void statisticsThatTheirWriterIsKnownToGetWrongSkipNothing() throws IOException {
        String decimal = "Decimal(38, 2)";
        for (String writer :
                Arrays.asList(
                        "parquet-cpp version 1.5.1-SNAPSHOT",
                        "parquet-cpp-arrow version 4.0.0-SNAPSHOT",
                        "parquet-mr version 1.9.0 (build 38262e2c)",
                        "parquet-mr",
                        "other",
                        null)) {
            assertThat(isTrusted(writer, decimal)).as(writer).isFalse();
        }
        for (String writer :
                Arrays.asList(
                        "parquet-mr version 1.6.0",
                        "parquet-cpp version 1.2.0",
                        "parquet-cpp-arrow version 10.0.1",
                        "",
                        null)) {
            assertThat(isTrusted(writer, "String")).as(writer).isFalse();
        }
        assertThat(isTrusted("parquet-mr version 1.8.1", "UInt32")).isFalse();
        assertThat(isTrusted("parquet-mr version 1.8.1", "Int32")).isTrue();
        assertThat(isTrusted("parquet-cpp version 1.5.1-SNAPSHOT", "String")).isTrue();
        for (String writer :
                List.of(
                        "parquet-cpp-arrow version 17.0.0",
                        "parquet-mr version 1.13.1 (build db4183109d)",
                        "DuckDB version v1.1.3 (build 19864453f7)",
                        "coppice version 0.1.0")) {
            assertThat(isTrusted(writer, decimal) && isTrusted(writer, "String"))
                    .as(writer)
                    .isTrue();
        }
        write(
                "s.parquet",
                "SELECT nullIf(toString(number), '1') AS v FROM numbers(3)",
                footer ->
                        firstChunk(footer.setCreated_by("parquet-cpp-arrow version 5.0.0"))
                                .statistics
                                .setNull_count(0));
        assertThat(folder.ask("SELECT count() FROM file('s.parquet') WHERE v IS NULL"))
                .isEqualTo("1");
    }

    @Test
    void structsAreMatchedByTheNamesOfTheirFields() throws IOException {
        folder.export(
                "box/1.parquet",
                "SELECT [CAST((1, 100) AS Tuple(w Int32, h Int32))] AS boxes",
                "Parquet");
        folder.export(
                "box/2.parquet",
                "SELECT [CAST((200, 'x', 2) AS Tuple(h Int64, tag String, w Int32))] AS boxes",
                "Parquet");
        assertThat(folder.ask("SELECT * FROM file('box')"))
                .isEqualTo("[(1,100,NULL)]\n[(2,200,'x')]");
        folder.ask("CREATE TABLE boxes (boxes Array(Tuple(h Int32, w Int32))) ORDER BY tuple()");
        folder.run(
                "INSERT INTO boxes FORMAT Parquet",
                "Null",
                Files.readAllBytes(folder.path.resolve("box/1.parquet")));
        assertThat(folder.ask("SELECT * FROM boxes")).isEqualTo("[(100,1)]");
        assertThatThrownBy(() ->
                        folder.run(
                                "INSERT INTO boxes FORMAT Parquet",
                                "Null",
                                Files.readAllBytes(folder.path.resolve("box/2.parquet"))))
                .hasMessageContaining("has no field tag");
    }

    @Test
    void aColumnOfNullsAloneTakesTheTypeOfOtherFiles() throws IOException {
        folder.export(
                "n/1.parquet",
                "SELECT NULL AS v, CAST(NULL AS Nullable(Float64)) AS w, NULL AS x, [] AS y",
                "Parquet");
        folder.export(
                "n/2.parquet", "SELECT [1, 2] AS v, 'b' AS w, NULL AS x, ['c'] AS y", "Parquet");
        folder.ask("CREATE TABLE nulls ORDER BY tuple() AS SELECT * FROM file('n')");
        assertThat(folder.ask("SELECT * FROM nulls ORDER BY w"))
                .isEqualTo("[1,2]\tb\t\\N\t['c']\n\\N\t\\N\t\\N\t[]");
    }

    @Test
    void aDecimalThatNoTypeHoldsIsTextAndFailsNoQuery() throws IOException {
        write(
                "d.parquet",
                "SELECT CAST(-125 AS Decimal(38, 0)) AS wide, 7 AS n",
                footer ->
                        footer.schema
                                .get(1)
                                .setLogicalType(LogicalType.DECIMAL(new DecimalType(40, 76))));
        assertThat(folder.ask("SELECT n, wide FROM file('d.parquet') WHERE wide < '0'"))
                .isEqualTo("7\t-0." + "0".repeat(37) + "125");
        // The sixteen bytes of this UUID are a number of 39 digits.
        write(
                "d.parquet",
                "SELECT toUUID('7fffffff-ffff-ffff-ffff-ffffffffffff') AS wide",
                footer ->
                        footer.schema
                                .get(1)
                                .setLogicalType(LogicalType.DECIMAL(new DecimalType(0, 50))));
        assertThat(folder.ask("SELECT wide FROM file('d.parquet')"))
                .isEqualTo("170141183460469231731687303715884105727");
    }

    @Test
    void sparksLegacyCalendarKeepsTheDatesThatWereWritten() throws IOException {
        String query =
                "SELECT toDateTime64('1200-06-22 10:00:00', 6, 'UTC') AS at, toInt32("
                        + LocalDate.of(1200, 6, 22).toEpochDay()
                        + ") AS day, toDate('2024-01-31') AS recent";
        UnaryOperator<FileMetaData> dated =
                footer -> {
                    footer.schema.get(2).setLogicalType(footer.schema.get(3).logicalType);
                    return footer;
                };
        String answer =
                "SELECT * FROM file('c.parquet') WHERE at < toDateTime64('1200-06-16', 6, 'UTC')";
        for (List<KeyValue> keys :
                List.of(
                        List.of(new KeyValue("org.apache.spark.version").setValue("2.4.8")),
                        List.of(
                                new KeyValue("org.apache.spark.version").setValue("3.5.1"),
                                new KeyValue("org.apache.spark.legacyDateTime")))) {
            write("c.parquet", query, footer -> dated.apply(footer).setKey_value_metadata(keys));
            assertThat(folder.ask(answer))
                    .isEqualTo("1200-06-15 10:00:00.000000\t1200-06-15\t2024-01-31");
        }
        write(
                "c.parquet",
                query,
                footer ->
                        dated.apply(footer)
                                .addToKey_value_metadata(
                                        new KeyValue("org.apache.spark.version")
                                                .setValue("3.5.1")));
        assertThat(folder.ask(answer)).isEmpty();
    }

    /// The value is written as the sixteen bytes of a UUID, of which the first twelve are then
    /// declared to be INT96.
    private static void writeInt96(String name, long nanoseconds, LocalDate day)
            throws IOException {
        ByteBuffer value =
                ByteBuffer.allocate(12)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(nanoseconds)
                        .putInt((int) day.toEpochDay() + 2_440_588);
        write(
                name,
                "SELECT toUUID('"
                        + new UUID(
                                ByteBuffer.wrap(value.array()).getLong(),
                                (long) ByteBuffer.wrap(value.array()).getInt(8) << 32)
                        + "') AS at",
                footer -> {
                    footer.schema.get(1).setType(Type.INT96).unsetLogicalType();
                    firstChunk(footer).setType(Type.INT96);
                });
    }

    @Test
    void int96IsReadInMicrosecondsWhereNanosecondsDoNotReach() throws IOException {
        writeInt96("t/1.parquet", 123_456_789, LocalDate.of(2024, 1, 31));
        assertThat(folder.ask("SELECT * FROM file('t')"))
                .isEqualTo("2024-01-31 00:00:00.123456789");
        writeInt96("t/2.parquet", 0, LocalDate.of(9999, 12, 31));
        assertThat(folder.ask("SELECT * FROM file('t')"))
                .isEqualTo("2024-01-31 00:00:00.123456\n9999-12-31 00:00:00.000000");
        assertThat(folder.ask("SELECT * FROM file('t/2.parquet', 'Parquet', 'at DateTime64(3)')"))
                .isEqualTo("9999-12-31 00:00:00.000");
    }
}
