package io.coppice.engine.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;

/// `RoundTripTest` takes every type through both, and `cli`'s tests run PyArrow.
class ArrowAndAvroTest extends FolderFixture {
    private static final String ROWS =
            "SELECT number AS n, nullIf(toString(n), '1') AS s, [toDecimal32(n, 2)] AS a, map('k', toDate(n)) AS m FROM numbers(3)";

    private static void insert(String table, String format, byte[] data) {
        byte[] _ = folder.run("INSERT INTO " + table + " FORMAT " + format, "Null", data);
    }

    @Test
    void readsWhatAvrosOwnWriterMakes() throws IOException {
        Schema schema =
                new Schema.Parser()
                        .parse(
                                """
                                {"type": "record", "name": "event", "fields": [
                                  {"name": "n", "type": ["int", "null"]},
                                  {"name": "level", "type": {"type": "enum", "name": "level", "symbols": ["low", "high"]}},
                                  {"name": "at", "type": {"type": "long", "logicalType": "timestamp-micros"}},
                                  {"name": "tags", "type": {"type": "map", "values": {"type": "array", "items": "string"}}}]}
                                """);
        for (String codec : List.of("null", "deflate", "zstandard")) {
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            try (DataFileWriter<GenericRecord> writer =
                    new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
                writer.setCodec(CodecFactory.fromString(codec)).create(schema, file);
                for (int n = 0; n < 20_000; n++) {
                    GenericRecord row = new GenericData.Record(schema);
                    row.put("n", n % 2 == 0 ? null : -n);
                    row.put(
                            "level",
                            new GenericData.EnumSymbol(schema.getField("level").schema(), "high"));
                    row.put("at", (long) n);
                    row.put("tags", Map.of("k", List.of("é")));
                    writer.append(row);
                }
            }
            folder.ask(
                    "CREATE OR REPLACE TABLE events (n Nullable(Int64), level Enum8('high' = 7), at DateTime64(6), tags Map(String, Array(String))) ORDER BY at");
            insert("events", "Avro", file.toByteArray());
            assertThat(
                            folder.ask(
                                            "SELECT count(), count(n), min(n), any(level), max(at), any(tags) FROM events")
                                    .strip())
                    .isEqualTo(
                            "20000\t10000\t-19999\thigh\t1970-01-01 00:00:00.019999\t{'k':['é']}");
        }
    }

    @Test
    void damageAnywhereGivesAnErrorForUsersOrRows() {
        folder.ask("CREATE TABLE damaged ENGINE = Null AS " + ROWS);
        for (String format : List.of("Native", "Arrow", "ArrowStream", "Avro")) {
            byte[] whole = folder.run(ROWS, format, new byte[0]);
            int refused = 0;
            for (int at = 0; at < whole.length; at++) {
                byte[] data = whole.clone();
                data[at] ^= (byte) (at % 2 == 0 ? 0xFF : 0x04);
                try {
                    insert("damaged", format, data);
                } catch (CoppiceException failure) {
                    assertThat(failure.code())
                            .as("%s at %d: %s", format, at, failure)
                            .isNotEqualTo(ErrorCode.LOGICAL_ERROR);
                    refused++;
                }
            }
            assertThat(refused).as(format).isGreaterThan(whole.length / 5);
        }
    }

    @Test
    void refusesDataThatEndsInsideItsRows() {
        folder.ask("CREATE TABLE cut ENGINE = Null AS " + ROWS);
        for (String format : List.of("ArrowStream", "Avro")) {
            byte[] whole = folder.run(ROWS, format, new byte[0]);
            assertThatThrownBy(() -> insert("cut", format, Arrays.copyOf(whole, whole.length - 20)))
                    .hasMessageContaining(" 1: the data ends inside it");
        }
    }
}
