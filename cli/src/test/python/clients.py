"""PostgreSQL's Python clients, unchanged, on the PostgreSQL port. PostgresClientsTest runs this.

COPPICE_URL names a server without a database. Its database `shop` is a capture of shop.sql.
"""

import datetime as dt
import enum
import io
import os
import unittest
import uuid
from decimal import Decimal

import asyncpg
import pandas
import psycopg
import sqlalchemy as sa
from psycopg.types.enum import EnumInfo, register_enum
from sqlalchemy import orm

URL = os.environ["COPPICE_URL"]
SHOP = URL + "/shop"
COLUMNS = """i int, b boolean, n numeric, t text, raw bytea, span interval, day date, at timestamptz, local timestamp,
    clock time, ids int[], u uuid, f float8"""
ROWS = [
    (1, True, Decimal("1.250"), "Zoë\t\\'\"", b"\x00\xff", dt.timedelta(days=3, microseconds=5), dt.date(1999, 12, 31),
     dt.datetime(2024, 2, 1, 10, tzinfo=dt.UTC), dt.datetime(2024, 2, 1, 10, 0, 0, 7), dt.time(23, 59), [1, None, 3],
     uuid.UUID(int=7), 0.1),
    (2,) + (None,) * 12,
]


def new_database():
    name = "d" + uuid.uuid4().hex
    with psycopg.connect(URL + "/default", autocommit=True) as connection:
        connection.execute("CREATE DATABASE " + name)
    return URL + "/" + name


def engine(url):
    return sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool)


class Psycopg(unittest.TestCase):
    def setUp(self):
        self.db = self.enterContext(psycopg.connect(new_database()))
        self.db.execute(f"CREATE TABLE t ({COLUMNS})")

    def rows(self, binary=False):
        return self.db.execute("SELECT * FROM t ORDER BY i", binary=binary).fetchall()

    def test_values_come_back_in_text_and_in_binary(self):
        for place, binary in (("%t", False), ("%b", True)):
            self.db.execute("DELETE FROM t")
            self.db.cursor().executemany(f"INSERT INTO t VALUES ({', '.join([place] * 13)})", ROWS)
            self.assertEqual(self.rows(binary), ROWS)

    def test_named_cursor(self):
        with self.db.cursor("walk", scrollable=True) as cursor:
            cursor.execute("SELECT n FROM generate_series(1, %s) n", [250])
            self.assertEqual(cursor.fetchmany(2), [(1,), (2,)])
            cursor.scroll(-1)
            self.assertEqual(len(list(cursor)), 249)
            self.assertEqual(self.db.execute("SELECT name FROM pg_cursors").fetchall(), [("walk",)])
        self.db.cursor("never declared").close()

    def test_pipeline_and_nested_transaction(self):
        with self.db.pipeline():
            self.db.execute("INSERT INTO t (i) VALUES (%s)", [1])
            count = self.db.execute("SELECT count(*) FROM t")
        self.assertEqual(count.fetchone(), (1,))
        with self.assertRaises(psycopg.errors.DivisionByZero), self.db.transaction():
            self.db.execute("INSERT INTO t (i) VALUES (2)")
            self.db.execute("SELECT 1 / 0")
        self.assertEqual(len(self.rows()), 1)

    def test_copy_in_and_out(self):
        types = [column.type_code for column in self.db.execute("SELECT * FROM t").description]
        for form in ("text", "binary"):
            self.db.execute("DELETE FROM t")
            with self.db.cursor().copy(f"COPY t FROM STDIN (FORMAT {form})") as copy:
                copy.set_types(types)
                for row in ROWS:
                    copy.write_row(row)
            self.assertEqual(self.rows(), ROWS)
            with self.db.cursor().copy(f"COPY (SELECT * FROM t ORDER BY i) TO STDOUT (FORMAT {form})") as copy:
                copy.set_types(types)
                self.assertEqual(list(copy.rows()), ROWS)

    def test_bad_copy_names_the_place(self):
        with self.assertRaisesRegex(psycopg.errors.InvalidTextRepresentation, "row 2, column b"):
            with self.db.cursor().copy("COPY t (i, b) FROM STDIN (FORMAT csv)") as copy:
                copy.write("1,yes\n2,perhaps\n")
        self.db.rollback()
        self.db.execute("CREATE TABLE u (i int)")
        with self.assertRaisesRegex(psycopg.DataError, "ends within the row"):
            with self.db.cursor().copy("COPY u FROM STDIN (FORMAT binary)") as copy:
                copy.write(b"PGCOPY\n\xff\r\n\0" + bytes(8) + b"\0\1\0\0\0\4\0")

    def test_enum(self):
        mood = enum.Enum("Mood", "sad glad")
        self.db.execute("CREATE TYPE mood AS ENUM ('sad', 'glad')")
        register_enum(EnumInfo.fetch(self.db, "mood"), self.db, mood)
        self.db.execute("CREATE TABLE m (one mood, many mood[])")
        self.db.execute("INSERT INTO m VALUES (%s, %b)", [mood.glad, [mood.sad]])
        self.assertEqual(self.db.execute("SELECT * FROM m", binary=True).fetchall(), [(mood.glad, [mood.sad])])

    def test_parse_fails_for_a_missing_table(self):
        result = self.db.pgconn.prepare(b"", b"SELECT * FROM missing")
        self.assertEqual(result.error_field(psycopg.pq.DiagnosticField.SQLSTATE), b"42P01")

    def test_names_of_a_capture(self):
        with psycopg.connect(SHOP, autocommit=True) as shop:
            def one(sql):
                return shop.execute(sql).fetchone()

            self.assertEqual(one("SELECT current_database(), current_schema()"), ("shop", "public"))
            self.assertEqual(one("SELECT max(shop.billing.invoices.id) FROM shop.billing.invoices"), (2,))
            self.assertEqual(one("SELECT max(public.orders.status), 'new'::public.order_status FROM shop.public.orders"), ("sent", "new"))
            self.assertEqual(one("SELECT count(*) FROM ONLY orders"), (2,))
            with self.assertRaises(psycopg.errors.FeatureNotSupported):
                one("SELECT count(*) FROM ONLY visits")
            shop.execute("SET search_path = billing, public")
            self.assertEqual(one("SELECT count(*), current_schema() FROM invoices JOIN orders USING (id)"), (2, "billing"))
            self.assertEqual(one("SELECT 'billing.invoices'::regclass::text"), ("invoices",))


class Asyncpg(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        self.pool = await self.enterAsyncContext(asyncpg.create_pool(new_database(), min_size=1, max_size=1))

    async def test_pool_resets_its_connection(self):
        async with self.pool.acquire() as db:
            await db.execute("SET TIME ZONE 'Asia/Tokyo'")
        self.assertEqual(await self.pool.fetchval("SHOW timezone"), "UTC")

    async def test_arrays(self):
        self.assertEqual(await self.pool.fetchval("SELECT $1::int[] || 4", [1, None]), [1, None, 4])
        self.assertEqual(await self.pool.fetchval("SELECT count(*) FROM generate_series(1, 9) n WHERE n = ANY ($1)", [2, 3, 20]), 2)
        self.assertEqual(await self.pool.fetchval("SELECT int4range(1, 5)"), asyncpg.Range(1, 5))

    async def test_copy_records(self):
        async with self.pool.acquire() as db:
            await db.execute(f"CREATE TABLE t ({COLUMNS})")
            self.assertEqual(await db.copy_records_to_table("t", records=ROWS, schema_name="public"), "COPY 2")
            self.assertEqual([tuple(row) for row in await db.fetch("SELECT * FROM t ORDER BY i")], ROWS)
            text = io.BytesIO()
            await db.copy_from_table("t", output=text, format="csv")
            await db.copy_to_table("t", source=io.BytesIO(text.getvalue()), format="csv")
            self.assertEqual([tuple(row) for row in await db.fetch("SELECT DISTINCT * FROM t ORDER BY i")], ROWS)

    async def test_enums_of_a_capture(self):
        shop = await asyncpg.connect(SHOP)
        self.addAsyncCleanup(shop.close)
        self.assertEqual(await shop.fetchval("SELECT array_agg(status ORDER BY status) FROM orders"), ["new", "sent"])
        self.assertEqual(await shop.fetchval("SELECT id FROM orders WHERE status > $1", "paid"), 1)
        self.assertEqual(await shop.fetchval("SELECT id FROM orders WHERE status = ANY ($1)", ["new", "paid"]), 2)


class SqlAlchemy(unittest.TestCase):
    def test_reflects_a_capture(self):
        shop = sa.inspect(engine(SHOP))
        self.assertLessEqual({"billing", "public"}, set(shop.get_schema_names()))
        self.assertEqual(sorted(shop.get_table_names()), ["customers", "orders", "visits", "visits_2024"])
        self.assertEqual((shop.get_table_names("billing"), shop.get_view_names("billing")), (["invoices"], ["large"]))
        self.assertEqual(shop.get_pk_constraint("visits")["constrained_columns"], ["day", "hits"])
        self.assertEqual(
            [(column["name"], repr(column["type"]), column["nullable"]) for column in shop.get_columns("orders")],
            [("id", "BIGINT()", False), ("customer", "INTEGER()", True),
             ("status", "ENUM('new', 'paid', 'sent', name='order_status')", True),
             ("total", "NUMERIC(precision=9, scale=2)", True), ("placed", "TIMESTAMP(timezone=True)", True),
             ("wait", "INTERVAL()", True)])
        tables = sa.MetaData()
        tables.reflect(engine(SHOP), schema="billing", views=True)
        with engine(SHOP).connect() as db:
            self.assertEqual(db.execute(sa.select(tables.tables["billing.large"])).all(), [(1, Decimal("12.500"))])

    def test_creates_changes_and_drops_a_model(self):
        class Base(orm.DeclarativeBase):
            pass

        class Note(Base):
            __tablename__ = "notes"
            id: orm.Mapped[int] = orm.mapped_column(primary_key=True, autoincrement=False)
            title: orm.Mapped[str] = orm.mapped_column(sa.String(9), index=True, server_default="none")
            kind: orm.Mapped[str] = orm.mapped_column(sa.Enum("short", "long", name="kind"))

        database = engine(new_database())
        Base.metadata.create_all(database)
        with orm.Session(database) as session:
            session.add_all([Note(id=1, kind="long"), Note(id=2, title="b", kind="short")])
            session.commit()
            session.get(Note, 2).title = "c"
            session.commit()
            self.assertEqual(session.scalars(sa.select(Note.title).order_by(Note.kind)).all(), ["c", "none"])
        reflected = sa.Table("notes", sa.MetaData(), autoload_with=database)
        self.assertEqual((reflected.c.title.type.length, reflected.primary_key.columns.keys()), (9, ["id"]))
        Base.metadata.drop_all(database)
        self.assertEqual((sa.inspect(database).get_table_names(), sa.inspect(database).get_enums()), ([], []))


class Pandas(unittest.TestCase):
    def test_writes_and_reads_a_table(self):
        database = engine(new_database())
        frame = pandas.DataFrame({
            "n": [1, 2], "Price": [1.5, None], "name": ["a", "b"], "ok": [True, False],
            "at": pandas.to_datetime(["2024-01-31 10:00", None])})
        frame.to_sql("frames", database)
        frame.to_sql("frames", database, if_exists="replace", index=False)
        pandas.testing.assert_frame_equal(pandas.read_sql_table("frames", database), frame, check_dtype=False)

    def test_reads_a_captured_table(self):
        invoices = pandas.read_sql_table("invoices", engine(SHOP), schema="billing", index_col="id")
        self.assertEqual(invoices.loc[1].tolist(), [1, 12.5, b"\x00\xff"])


if __name__ == "__main__":
    unittest.main()
