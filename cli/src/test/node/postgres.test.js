// node-postgres, unchanged, on the PostgreSQL port. PostgresClientsTest runs this.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import process from "node:process";
import { after, test } from "node:test";
import pg from "pg";

assert.ok(process.env.COPPICE_URL, "COPPICE_URL names the server to test");

const plain = new pg.Pool({ connectionString: `${process.env.COPPICE_URL}/default` });
const shop = new pg.Pool({ connectionString: `${process.env.COPPICE_URL}/shop` });
after(() => Promise.all([plain.end(), shop.end()]));

test("parameters come back as they were sent", async () => {
  await plain.query("CREATE TABLE node (n int, ok boolean, at timestamptz, raw bytea, ids int[], doc jsonb)");
  const row = { n: 1, ok: true, at: new Date(1e12), raw: Buffer.from([0, 255]), ids: [1, null], doc: { a: ["b"] } };
  const inserted = await plain.query(
    "INSERT INTO node VALUES ($1, $2, $3, $4, $5, $6) RETURNING *",
    Object.values(row),
  );
  assert.deepEqual(inserted.rows, [row]);
  const found = await plain.query("SELECT * FROM node WHERE n = ANY ($1) LIMIT $2", [[1, 2], 5]);
  assert.deepEqual(found.rows, [row]);
  await plain.query("DROP TABLE node");
});

test("a named statement reads a capture", async () => {
  const query = { name: "by status", text: "SELECT total, wait FROM orders WHERE status = $1" };
  const { rows } = await shop.query(query, ["sent"]);
  assert.deepEqual([rows[0].total, rows[0].wait.days], ["12.50", 2]);
  await assert.rejects(shop.query(query, ["lost"]), { code: "22P02" });
});
