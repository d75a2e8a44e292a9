"""clickhouse-connect, unchanged, over HTTP. ClickHouseProgramsTest runs this.

COPPICE_HTTP_PORT is the port, on loopback.
"""

import datetime as dt
import os
import unittest
import uuid
from decimal import Decimal

import clickhouse_connect
import pandas
import pyarrow as pa
from clickhouse_connect.driver.exceptions import DatabaseError

PORT = int(os.environ["COPPICE_HTTP_PORT"])


def connect(**options):
    return clickhouse_connect.get_client(host="127.0.0.1", port=PORT, **options)


class Connect(unittest.TestCase):
    def test_rows_come_back_in_each_compression(self):
        row = (1, "Zoë", None, Decimal("1.25"), dt.date(2024, 2, 29), uuid.UUID(int=7), ["a", "b"], {"k": 1}, "on")
        for method in (False, "lz4", "zstd", "gzip"):
            client = connect(compress=method)
            client.command("""CREATE OR REPLACE TABLE rows (n UInt64, s LowCardinality(String), o Nullable(Int8), m Decimal(9, 2),
                d Date, u UUID, a Array(LowCardinality(String)), p Map(String, UInt8), e Enum8('on' = 1)) ENGINE = MergeTree ORDER BY n""")
            self.assertEqual(client.insert("rows", [row] * 3).written_rows, 3)
            self.assertEqual(client.query("SELECT * FROM rows").result_rows, [row] * 3)

    def test_data_frames_come_back(self):
        client = connect()
        client.command("""CREATE TABLE frames (n Int64, x Float64, s LowCardinality(String), at DateTime64(3, 'Europe/Berlin'),
            twice Int64 DEFAULT n * 2) ENGINE = MergeTree ORDER BY n""")
        n = pandas.Series(range(100_000))
        frame = pandas.DataFrame({"n": n, "x": n / 4, "s": (n % 300).astype(str),
                                  "at": pandas.to_datetime(n * 1000, unit="ms", utc=True).dt.tz_convert("Europe/Berlin")})
        client.insert_df("frames", frame)
        back = client.query_df("SELECT * FROM frames ORDER BY n")
        for name, column in frame.assign(twice=n * 2).items():
            self.assertEqual(list(back[name]), list(column), name)

    def test_arrow_tables_come_back(self):
        client = connect()
        table = pa.table({
            "n": pa.array([1, None, -3], pa.int16()), "b": [True, False, None], "s": ["Zoë", None, ""],
            "m": pa.array([Decimal("-1.25"), None, Decimal("2.00")], pa.decimal128(9, 2)), "d": [dt.date(1950, 1, 2), None, None],
            "t": pa.array([1, None, 3], pa.timestamp("us", "Asia/Tokyo")), "a": [[1.5, None], None, []],
            "r": [{"x": 1, "y": "a"}, None, {"x": None, "y": "b"}], "p": pa.array([[("k", 1)], [], None], pa.map_(pa.string(), pa.int8())),
            "u": pa.array([uuid.UUID(int=7).bytes, None, None], pa.uuid())})
        client.command("""CREATE TABLE arrows (n Nullable(Int16), b Nullable(Bool), s Nullable(String), m Nullable(Decimal(9, 2)),
            d Nullable(Date32), t Nullable(DateTime64(6, 'Asia/Tokyo')), a Nullable(Array(Nullable(Float64))),
            r Nullable(Tuple(x Nullable(Int64), y Nullable(String))), p Nullable(Map(String, Nullable(Int8))), u Nullable(UUID))
            ENGINE = MergeTree ORDER BY tuple()""")
        client.insert_arrow("arrows", table)
        back = client.query_arrow("SELECT * FROM arrows")
        back.validate(full=True)
        self.assertEqual((back.schema.types, back.to_pylist()), (table.schema.types, table.to_pylist()))
        with client.query_arrow_stream("SELECT number FROM numbers(200000)") as batches:
            self.assertEqual([n for batch in batches for n in batch["number"].to_pylist()], list(range(200_000)))

    def test_arrows_other_layouts_are_read(self):
        client = connect()
        words = ["short", None, "longer than twelve bytes"] * 4000
        table = pa.table({
            "coded": pa.array(words).dictionary_encode(), "large": pa.array(words, pa.large_string()), "viewed": pa.array(words, pa.string_view()),
            "pair": pa.array([[1, 2]] * 12000, pa.list_(pa.int8(), 2)), "wide": pa.array([Decimal("-1.5")] * 12000, pa.decimal256(50, 1)),
            "day": pa.array([dt.date(1969, 1, 2)] * 12000, pa.date64()), "nothing": pa.nulls(12000)})
        for compression in (None, "lz4", "zstd"):
            client.command("""CREATE OR REPLACE TABLE layouts (coded Nullable(String), large Nullable(String), viewed Nullable(String),
                pair Array(Int8), wide Decimal(9, 1), day Date32, nothing Nullable(Int8)) ENGINE = MergeTree ORDER BY tuple()""")
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
                writer.write_table(table, max_chunksize=10_001)
            client.raw_insert("layouts", insert_block=sink.getvalue().to_pybytes(), fmt="ArrowStream")
            self.assertEqual(client.query_arrow("SELECT * FROM layouts").to_pylist(), table.to_pylist())

    def test_parameters_settings_and_errors(self):
        client = connect()
        answer = client.query("SELECT {s:String}, {a:Array(UInt8)}", parameters={"s": "it's\\", "a": [1, 2]}, settings={"max_threads": 1})
        self.assertEqual(answer.result_rows, [("it's\\", [1, 2])])
        with self.assertRaisesRegex(DatabaseError, "UNKNOWN_TABLE"):
            client.query("SELECT * FROM absent")


unittest.main()
