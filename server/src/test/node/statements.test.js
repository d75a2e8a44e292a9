// The console's statement splitter. ClickHouseClientsTest runs this.
import assert from "node:assert/strict";
import { test } from "node:test";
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
