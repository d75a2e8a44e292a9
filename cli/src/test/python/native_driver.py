"""clickhouse-driver, unchanged, on the native port. ClickHouseProgramsTest runs this.

COPPICE_TCP_PORT is the port, on loopback.
"""

import datetime as dt
import ipaddress
import os
import time
import unittest
import uuid
from decimal import Decimal

import pytz
from clickhouse_driver import Client, dbapi
from clickhouse_driver.errors import ServerException

PORT = int(os.environ["COPPICE_TCP_PORT"])
BERLIN = pytz.timezone("Europe/Berlin")
VALUES = {
    "UInt8": 255, "Int16": -32768, "UInt32": 2**32 - 1, "Int64": -2**63, "UInt64": 2**64 - 1, "Bool": True,
    "Float32": 0.5, "Float64": 1e300, "Decimal(9, 2)": Decimal("-1.25"), "Decimal(38, 10)": Decimal("-123456789012345.5"),
    "String": "Zoë\0\n", "FixedString(2)": "ab", "Date": dt.date(2024, 2, 29), "Date32": dt.date(1950, 1, 2),
    "DateTime('Europe/Berlin')": BERLIN.localize(dt.datetime(2024, 7, 1, 12)),
    "DateTime64(3, 'Europe/Berlin')": BERLIN.localize(dt.datetime(2024, 1, 1, 12, 0, 0, 5000)),
    "UUID": uuid.UUID(int=2**100 + 7), "IPv4": ipaddress.ip_address("10.0.0.1"), "IPv6": ipaddress.ip_address("2001:db8::1"),
    "Enum8('a' = -1, 'b' = 2)": "a", "Nullable(Enum16('c' = 300))": None, "Nullable(Int32)": None, "Nullable(String)": "x",
    "Array(Array(Nullable(Int8)))": [[], [1, None]], "Tuple(String, UInt8)": ("t", 1),
    "LowCardinality(String)": "few", "LowCardinality(Nullable(String))": None, "Array(LowCardinality(String))": ["p", "q", "p"],
    "Map(LowCardinality(String), String)": {"k": "v", "l": ""},
}


def connect(**options):
    return Client("127.0.0.1", PORT, **options)


class Driver(unittest.TestCase):
    def setUp(self):
        self.client = connect()
        self.addCleanup(self.client.disconnect)
        self.ask = self.client.execute

    def code(self, *arguments, **options):
        with self.assertRaises(ServerException) as caught:
            self.ask(*arguments, **options)
        return caught.exception.code

    def test_every_type_comes_back(self):
        columns = ", ".join(f"c{i} {name}" for i, name in enumerate(VALUES))
        self.ask(f"CREATE TABLE types ({columns}) ENGINE = MergeTree ORDER BY tuple()")
        row = tuple(VALUES.values())
        self.assertEqual(self.ask("INSERT INTO types VALUES", [row, row]), 2)
        rows, types = self.ask("SELECT * FROM types", with_column_types=True)
        self.assertEqual(rows, [row, row])
        self.assertEqual([name for _, name in types], list(VALUES))

    def test_many_blocks_with_defaults(self):
        self.ask("CREATE TABLE many (n UInt32, twice UInt64 DEFAULT n * 2, m UInt64 MATERIALIZED n + 1) ENGINE = MergeTree ORDER BY n")
        connect(settings={"insert_block_size": 30_000}).execute("INSERT INTO many (n) VALUES", ((n,) for n in range(100_000)))
        self.ask("INSERT INTO many VALUES", [(100_000, 200_000)])
        self.ask("INSERT INTO many VALUES (100001, 200002)")
        self.assertEqual(list(self.client.execute_iter("SELECT n, twice, m FROM many ORDER BY n")),
                         [(n, 2 * n, n + 1) for n in range(100_002)])

    def test_a_failed_or_repeated_insert_stores_nothing(self):
        self.ask("CREATE TABLE checked (n Int32, CONSTRAINT small CHECK n < 5) ENGINE = MergeTree ORDER BY n")
        self.assertEqual(self.code("INSERT INTO checked VALUES", [(1,), (7,)]), 469)
        for _ in range(2):
            self.ask("INSERT INTO checked VALUES", [(2,)], settings={"insert_deduplication_token": "once"})
        self.assertEqual(self.ask("SELECT n FROM checked"), [(2,)])

    def test_errors_have_codes(self):
        self.assertEqual(self.code("SELECT * FROM absent"), 60)
        self.assertEqual(self.code("INSERT INTO absent VALUES", [(1,)]), 60)
        self.assertEqual(self.code("SELEC 1"), 62)
        self.assertEqual(self.code("SELECT 1", settings={"no_such_setting": 1}), 115)
        self.assertEqual(self.code("SELECT throwIf(number = 200000) FROM numbers(300000)"), 395)

    def test_a_connection_is_a_session(self):
        self.ask("CREATE DATABASE other")
        self.ask("USE other")
        self.ask("SET session_timezone = 'Asia/Tokyo'")
        self.assertEqual(self.ask("SELECT currentDatabase(), timezone()"), [("other", "Asia/Tokyo")])
        self.assertEqual(self.ask("SELECT timezone()", settings={"session_timezone": "UTC"}), [("UTC",)])
        self.assertEqual(connect(database="other").execute("SELECT currentDatabase()"), [("other",)])

    def test_users_have_their_passwords_and_rights(self):
        self.ask("CREATE USER ann IDENTIFIED BY 'sécret'")
        self.ask("CREATE TABLE private (n Int32) ENGINE = MergeTree ORDER BY n")
        self.ask = connect(user="ann", password="wrong").execute
        self.assertEqual(self.code("SELECT 1"), 516)
        self.ask = connect(user="ann", password="sécret").execute
        self.assertEqual(self.code("INSERT INTO private VALUES", [(1,)]), 497)
        sent = [{"name": "ids", "structure": [("n", "Int32")], "data": [{"n": 4}]}]
        self.assertEqual(self.ask("SELECT currentUser(), n FROM ids", external_tables=sent), [("ann", 4)])

    def test_external_tables_last_for_one_query(self):
        sent = [{"name": "wanted", "structure": [("n", "UInt64")], "data": [{"n": 2}, {"n": 3}]},
                {"name": "none", "structure": [("n", "UInt64")], "data": []}]
        self.assertEqual(self.ask("SELECT sum(number) FROM numbers(9) WHERE number IN wanted AND number NOT IN none",
                                  external_tables=sent), [(5,)])
        self.assertEqual(self.code("CREATE VIEW kept AS SELECT * FROM wanted", external_tables=sent), 48)
        self.assertEqual(self.code("SELECT * FROM wanted"), 60)

    def test_totals_extremes_and_figures(self):
        sql = "SELECT number % 2 AS k, count() FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k"
        self.assertEqual(self.ask(sql, settings={"extremes": 1}), [(0, 3), (1, 2), (0, 5), (0, 2), (1, 3)])
        self.ask(sql.replace("WITH TOTALS", ""))
        self.assertEqual((self.client.last_query.progress.rows, self.client.last_query.profile_info.rows), (5, 2))

    def test_progress_comes_and_cancelling_ends_a_query(self):
        running = self.client.execute_with_progress("SELECT sum(cityHash64(number)) FROM numbers(1000000000000)")
        self.assertGreater(next(rows for rows, _ in running if rows), 0)
        self.client.cancel()
        self.assertEqual(self.ask("SELECT 1"), [(1,)])

    def test_leaving_ends_a_query(self):
        leaver = connect()
        next(leaver.execute_with_progress("SELECT sum(cityHash64(number)) FROM numbers(1000000000000)", query_id="left"))
        leaver.disconnect()
        while self.ask("SELECT 1 FROM system.processes WHERE query_id = 'left'"):
            time.sleep(0.02)
        self.assertEqual(self.ask("SELECT 1"), [(1,)])

    def test_the_standard_interface(self):
        with dbapi.connect(host="127.0.0.1", port=PORT) as connection, connection.cursor() as cursor:
            cursor.execute("SELECT %(text)s AS text WHERE 0", {"text": "it's"})
            self.assertEqual((cursor.description[0].name, cursor.fetchall()), ("text", []))


unittest.main(warnings="ignore")
