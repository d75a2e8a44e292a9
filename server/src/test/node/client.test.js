// ClickHouse's Node.js client against the server at COPPICE_URL. ClickHouseClientsTest runs this.
import assert from "node:assert/strict";
import process from "node:process";
import { Readable } from "node:stream";
import { test } from "node:test";
import { ClickHouseLogLevel, createClient } from "@clickhouse/client";

// Without it, the client would ask whatever listens at its default address.
assert.ok(process.env.COPPICE_URL, "COPPICE_URL names the server to test");

function withClient(options, work) {
  return async () => {
    const client = createClient({ url: process.env.COPPICE_URL, log: { level: ClickHouseLogLevel.OFF }, ...options });
    try {
      await work(client);
    } finally {
      await client.close();
    }
  };
}

async function countStreamed(client, query) {
  let count = 0;
  for await (const rows of (await client.query({ query, format: "JSONEachRow" })).stream()) {
    count += rows.length;
  }
  return count;
}

for (const compression of [{}, { request: true, response: true }]) {
  test(
    `inserts and reads with compression ${JSON.stringify(compression)}`,
    withClient({ compression }, async (client) => {
      assert.deepEqual(await client.ping(), { success: true });
      await client.command({ query: "CREATE OR REPLACE TABLE notes (id UInt32, text String) ORDER BY id" });
      const { summary } = await client.insert({ table: "notes", values: [[1, "é'\t"], [2, ""]] });
      assert.equal(summary.written_rows, "2");
      const values = Readable.from(Array.from({ length: 5000 }, (_, i) => ({ id: i + 3, text: "streamed" })));
      await client.insert({ table: "notes", values, format: "JSONEachRow" });

      const answer = await (await client.query({ query: "SELECT * FROM notes ORDER BY id LIMIT 1" })).json();
      assert.deepEqual(answer.data, [{ id: 1, text: "é'\t" }]);
      assert.deepEqual(answer.meta, [{ name: "id", type: "UInt32" }, { name: "text", type: "String" }]);
      assert.equal(await countStreamed(client, "SELECT * FROM notes, numbers(20)"), 5002 * 20);
    }),
  );

  test(
    `a late error ends no stream quietly with compression ${JSON.stringify(compression)}`,
    withClient({ compression }, (client) =>
      assert.rejects(countStreamed(client, "SELECT intDiv(1, number - 200000) AS n FROM numbers(300000)")),
    ),
  );
}

test(
  "parameters stay values",
  withClient({}, async (client) => {
    const text = "x'); DROP TABLE notes; -- \\ \n {n:UInt8}";
    const result = await client.query({
      query: `SELECT {text:String} AS text, {list:Array(String)} AS list, {at:DateTime64(3)} AS at, {no:Nullable(UInt8)} AS no,
                {yes:Bool} AS yes, '{n:UInt8}' AS quoted, {column:Identifier} FROM system.one LIMIT {n:UInt8}`,
      query_params: { text, list: [text, "b"], at: new Date(1704164645123), no: null, yes: true, column: "dummy", n: 1 },
      format: "JSONEachRow",
    });
    assert.deepEqual(await result.json(), [
      { text, list: [text, "b"], at: "2024-01-02 03:04:05.123", no: null, yes: true, quoted: "{n:UInt8}", dummy: 0 },
    ]);
  }),
);

test(
  "an error has its code and its name",
  withClient({}, (client) => assert.rejects(client.query({ query: "SELECT * FROM nowhere" }), { code: "60", type: "UNKNOWN_TABLE" })),
);
