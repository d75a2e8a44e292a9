package io.coppice.bench.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/// The table that all calls read: columns as people have them, made by the same SQL in both
/// engines.
final class SampleTable {
    /// @param sql its value, from the scattered numbers `h` and `g`
    record Source(String name, DataType type, String sql) {}

    private static final DataType TEXT = DataType.STRING;
    private static final DataType MOMENT = DataType.dateTime64(3, null);

    /// Of the columns of one type, the first that suits a function is taken.
    static final List<Source> COLUMNS =
            List.of(
                    new Source("amount", DataType.INT64, "toInt64(h % 2000000) - 1000"),
                    new Source("other", DataType.INT64, "1 + g % 100000"),
                    new Source("small", DataType.UINT8, "1 + g % 12"),
                    new Source("flag", DataType.UINT8, "h % 2"),
                    new Source(
                            "maybe",
                            DataType.INT32.withNullable(true),
                            "if(g % 5 = 0, NULL, 1 + h % 1000)"),
                    new Source("ratio", DataType.FLOAT64, "h % 1000003 / 1000003"),
                    new Source("weight", DataType.FLOAT64, "0.5 + g % 1000003 / 10007"),
                    new Source(
                            "price",
                            DataType.decimal(18, 2),
                            "concat(toString(h % 100000), '.', toString(10 + g % 90))"),
                    new Source(
                            "cost",
                            DataType.decimal(18, 2),
                            "concat(toString(1 + g % 1000), '.25')"),
                    new Source("day", DataType.DATE, "toDate('2015-01-01') + h % 4000"),
                    new Source("due", DataType.DATE, "toDate('2016-01-01') + g % 4000"),
                    new Source(
                            "seen", DataType.DATE_TIME, "toDateTime(1500000000 + h % 300000000)"),
                    new Source(
                            "left_at",
                            DataType.DATE_TIME,
                            "toDateTime(1600000000 + g % 300000000)"),
                    new Source(
                            "exact",
                            MOMENT,
                            "fromUnixTimestamp64Milli(toInt64(1500000000000 + h % 300000000000))"),
                    new Source(
                            "ended",
                            MOMENT,
                            "fromUnixTimestamp64Milli(toInt64(1600000000000 + g % 300000000000))"),
                    new Source(
                            "url",
                            TEXT,
                            "concat('http://', if(h % 3 = 0, 'www.', ''), 'site', toString(h % 3000), '.example/', ['news', 'Shop', 'forum'][1 + g % 3], '/', lower(hex(g)), '?id=', toString(h % 100000))"),
                    new Source("word", TEXT, "concat('site', toString(g % 300000))"),
                    new Source("day_text", TEXT, "toString(toDate('1980-01-01') + h % 30000)"),
                    new Source(
                            "time_text", TEXT, "toString(toDateTime(1500000000 + h % 300000000))"),
                    new Source("digits", TEXT, "toString(h % 10000000)"),
                    new Source("few_digits", TEXT, "toString(h % 100)"),
                    new Source(
                            "fraction",
                            TEXT,
                            "concat(toString(h % 100000), '.', toString(g % 100))"),
                    new Source("address_text", TEXT, "IPv4NumToString(toUInt32(h % 4000000000))"),
                    new Source(
                            "uuid_text",
                            TEXT,
                            "concat(leftPad(lower(hex(h % 4000000000)), 8, '0'), '-1111-4222-8333-444455556666')"),
                    new Source(
                            "document",
                            TEXT,
                            "concat('{\"id\":', toString(h % 100000), ',\"tags\":[\"a\",\"b\"],\"user\":{\"name\":\"user ', toString(g % 9999), '\",\"age\":31},\"ok\":', if(h % 2 = 0, 'true', 'false'), ',\"name\":\"n', toString(g % 1000), '\",\"score\":', toString(h % 1000), '.5}')"),
                    new Source("address", DataType.IPV4, "toUInt32(h % 4000000000)"),
                    new Source(
                            "numbers",
                            DataType.array(DataType.INT32),
                            "arrayMap(i -> intHash64(h + i) % 50, range(g % 10))"),
                    new Source(
                            "more_numbers",
                            DataType.array(DataType.INT32),
                            "arrayMap(i -> intHash64(g + i) % 50, range(g % 10))"),
                    new Source(
                            "tags",
                            DataType.array(TEXT),
                            "arrayMap(i -> concat('site', toString(intHash64(h + i) % 50)), range(g % 10))"),
                    new Source(
                            "more_tags",
                            DataType.array(TEXT),
                            "arrayMap(i -> concat('site', toString(intHash64(g + i) % 50)), range(g % 10))"),
                    new Source(
                            "labels",
                            DataType.map(TEXT, TEXT),
                            "map('id', toString(h % 1000), concat('k', toString(g % 5)), 'x', 'name', concat('n', toString(g % 100000)))"),
                    new Source(
                            "pair",
                            DataType.tuple(List.of(DataType.INT32, TEXT)),
                            "(h % 1000, toString(g % 1000))"));

    private static final int SAMPLED_ROWS = 32;

    private SampleTable() {}

    static void load(Server server, long rows) throws IOException {
        server.ask("DROP TABLE IF EXISTS t");
        server.ask(
                "CREATE TABLE t (id UInt64, few UInt8, many UInt64, "
                        + list(column -> column.name + " " + column.type)
                        + ") ENGINE = MergeTree ORDER BY id");
        server.ask(
                "INSERT INTO t SELECT number, g % 100, intHash64(g) % "
                        + Math.max(1, rows / 2)
                        + ", "
                        + list(column -> "CAST(" + column.sql + " AS " + column.type + ")")
                        + " FROM (SELECT number, intHash64(number) AS h, intHash64(h) AS g FROM numbers("
                        + rows
                        + "))");
        server.ask("OPTIMIZE TABLE t FINAL");
    }

    /// The first rows, on which calls are tried before any is timed.
    static Batch firstRows(Server server) throws IOException {
        List<Vector> vectors = new ArrayList<>();
        for (Source column : COLUMNS) {
            DataType list = DataType.array(column.type);
            byte[] text =
                    server.ask(
                                    "SELECT ["
                                            + column.name
                                            + "] FROM t WHERE id < "
                                            + SAMPLED_ROWS
                                            + " ORDER BY id FORMAT TSVRaw")
                            .getBytes(UTF_8);
            VectorBuilder rows = new VectorBuilder(list, SAMPLED_ROWS);
            ValueReader reader = ValueReader.of(list, ZoneOffset.UTC);
            for (int at = 0; at >= 0 && at < text.length - 1; ) {
                at = reader.readQuoted(text, at == 0 ? 0 : at + 1, text.length, rows);
            }
            vectors.add(rows.build().asList(Scratch.HEAP).elements());
        }
        return new Batch(vectors, SAMPLED_ROWS);
    }

    private static String list(Function<Source, String> text) {
        return COLUMNS.stream().map(text).collect(Collectors.joining(", "));
    }
}
