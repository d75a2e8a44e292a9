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

    def test_parameters_settings_and_errors(self):
        client = connect()
        answer = client.query("SELECT {s:String}, {a:Array(UInt8)}", parameters={"s": "it's\\", "a": [1, 2]}, settings={"max_threads": 1})
        self.assertEqual(answer.result_rows, [("it's\\", [1, 2])])
        with self.assertRaisesRegex(DatabaseError, "UNKNOWN_TABLE"):
            client.query("SELECT * FROM absent")


unittest.main()
