// The console's statement splitter. ClickHouseClientsTest runs this.
import assert from "node:assert/strict";
import { test } from "node:test";
import { passwordSetBy, withoutPasswords } from "../../main/resources/io/coppice/server/console/sql/passwords.js";
import { follow, statements } from "../../main/resources/io/coppice/server/console/sql/statements.js";

function assertSplits(...expected) {
  const found = statements(expected.join(";\n")).map(({ sql }) => sql);
  assert.deepEqual(found, expected);
}

test("a script changes its quoting with its dialect", () => {
  assertSplits(
    String.raw`SELECT 'a\';b' # c;d` + "\n",
    "SET dialect = 'postgresql'",
    String.raw`SELECT 'a\'`,
    String.raw`SELECT E'a\';b', date'c\', 5 # 3`,
    "SELECT $$;$$, $tag$ $$; $tag$, a$b$c",
    "SET dialect = 'clickhouse'",
    String.raw`SELECT 'a\';b'`,
  );
});

test("the session's dialect holds for later scripts", () => {
  follow("-- for the reports\nSET dialect = 'postgresql'");
  assertSplits(String.raw`SELECT 'a\'`, "SELECT 2");
  follow("SET dialect = ''");
  assertSplits(String.raw`SELECT 'a\';b'`, "SELECT 2");
});

test("the rows of an INSERT and a string in dollars stay whole", () => {
  assertSplits(
    "INSERT INTO t FORMAT CSV\n1,a;b\n2,it's -- /*\n\n3,\"x\n;\n\nSELECT \"\"y\n\n-- z\"\n",
    "INSERT INTO t SELECT * FROM input('a String') FORMAT TSV\na;\t\n",
    'INSERT INTO t FORMAT JSONEachRow {"a": "\\";"}',
    "INSERT INTO format (format) SELECT format FROM u",
    "INSERT INTO t FORMAT Values ('a;')",
    "INSERT INTO t FORMAT CSV",
    "SELECT $$;'$$, $a$;$$$a$",
    "INSERT INTO t FORMAT TSV\na;b\t",
  );
  assert.deepEqual(
    statements("INSERT INTO t FORMAT CSV\r\n1;2\r\n\r\nselect 1").map(({ sql }) => sql),
    ["INSERT INTO t FORMAT CSV\r\n1;2\r\n", "select 1"],
  );
});

test("passwords are found, and columns of that name are not", () => {
  const kept = "SELECT password, identified FROM t WHERE password = '';";
  for (const secret of [
    "CREATE USER a IDENTIFIED BY 'x';",
    "ALTER USER a PASSWORD /* new */ 'x';",
    "SELECT * FROM remote('h', d.t, 'u', 'x');",
    "-- postgresql://u:x@h/d",
  ]) {
    assert.equal(withoutPasswords(`${kept} ${secret}`), kept);
  }
  assert.equal(passwordSetBy(String.raw`alter user if exists "a b" identified by 'x''y\\z'`, "a b"), "x'y\\z");
  assert.equal(passwordSetBy("ALTER USER bo PASSWORD 'x'", "ann"), null);
});
