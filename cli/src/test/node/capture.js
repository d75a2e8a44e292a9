import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { URL, fileURLToPath } from "node:url";
import { AWKWARD, SOURCE, browserTest, card, click, source, sql, texts } from "./browser.js";

/** @import { Page } from "playwright-core" */

/**
 * @param {string} user
 * @param {string} reason
 */
const by = (user, reason) =>
  `SELECT pg_logical_emit_message(true, 'coppice.actor', $$${JSON.stringify({ user, reason })}$$);`;

browserTest("without a capture, the page says how to start one", async (page) => {
  await page.goto("/#/capture");
  assert.match((await texts(page.locator(".empty code")))[0], /^CREATE CAPTURE/);
});

browserTest("a row's timeline says what changed, when, and by whom", async (page) => {
  source(
    "CREATE TABLE customers (id int PRIMARY KEY, name text, plan text, is_active bool DEFAULT true, tags text[], extra jsonb)",
    `INSERT INTO customers VALUES (7, 'Ada', 'basic', true, '{new}', '{"a": 1}'), (8, 'Bo', 'basic', true, NULL, NULL)`,
  );
  // An open transaction holds up the making of the slot.
  const writer = spawn(fileURLToPath(new URL("../../../../tools/postgresql", import.meta.url)), [
    "run",
    "psql",
    "-q",
    SOURCE,
  ]);
  writer.stdin.write("BEGIN; SELECT txid_current();\n");
  await once(writer.stdout, "data");
  const creating = sql(`CREATE CAPTURE shop FROM '${SOURCE}'`, "SYSTEM SYNC CAPTURE shop");
  try {
    await card(page, "shop").locator("header").getByText("setting up").waitFor();
    assert.equal(await page.getByRole("alert").count(), 0);
  } finally {
    writer.stdin.end();
  }
  await creating;
  source(
    `${by("ann", "upgrade by phone")} UPDATE customers SET plan = 'gold' WHERE id = 7`,
    `${by("clerk-7", "unpaid invoice")} UPDATE customers SET is_active = false, plan = NULL WHERE id = 7`,
    `${by("bo", "asked to be removed")} DELETE FROM customers WHERE id = 7`,
  );
  await sql("SYSTEM SYNC CAPTURE shop");

  await page.goto("/#/capture");
  await card(page, "shop").getByRole("row", { name: "customers streaming caught up" }).waitFor();
  await page.getByRole("searchbox").fill("7");
  await page.keyboard.press("Enter");
  await page.locator(".pickable:not([aria-busy])").waitFor();
  await click(page.getByRole("row", { name: "deleted 7 Ada" }), "Timeline");
  const story = card(page, "Timeline");
  assert.deepEqual(await texts(story.locator("li strong")), ["Deleted", "Updated", "Updated", "Copied"]);
  assert.deepEqual(await texts(story.locator("li header b")), ["bo", "clerk-7", "ann"]);
  assert.deepEqual(await texts(story.locator("q")), ["asked to be removed", "unpaid invoice", "upgrade by phone"]);
  assert.deepEqual(await texts(story.locator("li").nth(1).locator("dt, dd")), [
    "plan",
    "gold → NULL",
    "is_active",
    "true → false",
  ]);
  const times = await sql("SELECT _valid_from FROM shop.customers FOR SYSTEM_TIME ALL WHERE id = 7 ORDER BY 1 DESC");
  assert.deepEqual(
    (await texts(story.locator("time"))).slice(1),
    times.split("\n").map((time) => `${time} UTC`),
  );
});

browserTest("awkward names, a binary key and a table without a key have timelines too", async (page) => {
  const name = `"${AWKWARD.replace('"', '""')}"`;
  source(
    `CREATE TABLE ${name} (${name} bytea, at timestamptz, _actor text, PRIMARY KEY (${name}, at))`,
    "CREATE TABLE notes (note text, n int)",
    `INSERT INTO notes VALUES ('a', NULL), ('b', 1); INSERT INTO ${name} VALUES ('\\xff0027', now(), 'old')`,
    `${by(AWKWARD, AWKWARD)} UPDATE ${name} SET _actor = $$${AWKWARD}$$`,
  );
  await sql("SYSTEM SYNC CAPTURE shop");
  await page.goto("/#/capture/shop/notes");
  await click(page.getByRole("row", { name: "NULL" }), "Timeline");
  assert.deepEqual(await texts(page.locator(".timeline dd")), ["a", "NULL"]);

  await page.getByRole("link", { name: AWKWARD }).click();
  await click(card(page, `Latest rows of ${AWKWARD}`), "Timeline");
  assert.deepEqual(await texts(page.locator(".timeline li").first().locator("b, q, ins")), [AWKWARD, AWKWARD, AWKWARD]);
});

/**
 * @param {Page} page
 * @param {string} column
 * @param {string} value
 * @returns {Promise<string[]>} the state and the first value of each row found
 */
async function find(page, column, value) {
  await page.getByLabel("Column").selectOption(column);
  await page.getByRole("searchbox").fill(value);
  await page.getByRole("searchbox").press("Enter");
  await page.locator(".pickable:not([aria-busy])").waitFor();
  assert.deepEqual(await page.getByRole("alert").allTextContents(), []);
  return page.locator(".pickable td:is(:nth-child(2), :nth-child(3))").allTextContents();
}

/**
 * @param {Page} page
 * @param {string} parts
 * @returns {Promise<string[]>} those of the first row's timeline
 */
async function told(page, parts) {
  await page.locator(".pick").first().click();
  return texts(page.locator(`.timeline:not([aria-busy] *) :is(${parts})`));
}

browserTest("a search finds every row that had a value, and says what became of it", async (page) => {
  source(
    "CREATE TABLE items (id int PRIMARY KEY, kind text, tags int[], n int, data bytea, long text, until date)",
    String.raw`INSERT INTO items VALUES (1, 'a', '{1,2}', 0), (2, 'a', '{{1},{2}}', 0)`,
    String.raw`INSERT INTO items VALUES (3, NULL, NULL, 0, '\xfe', repeat('x', 3000) || 'a')`,
    "DO $$ BEGIN SET synchronous_commit = off; FOR i IN 1..210 LOOP UPDATE items SET n = i WHERE id = 1; COMMIT; END LOOP; END $$",
  );
  await sql("SYSTEM SYNC CAPTURE shop");
  await page.goto("/#/capture/shop/items");
  await card(page, "Latest rows of items").waitFor();
  assert.deepEqual(await find(page, "kind", "a"), ["alive", "1", "alive", "2"]);
  assert.deepEqual(await find(page, "kind", "NULL"), ["alive", "3"]);
  assert.deepEqual(await find(page, "n", " 7 "), ["alive had it before", "1"]);
  for (const tags of ["{1,2}", "[1, 2]", "2"]) {
    assert.deepEqual(await find(page, "tags", tags), ["alive", "1"]);
  }
  assert.deepEqual(await find(page, "tags", "{{1},{2}}"), ["alive", "2"]);

  source(
    "ALTER TABLE items RENAME kind TO sort; ALTER TABLE items ADD added int",
    String.raw`UPDATE items SET data = '\xff', long = repeat('x', 3000) || 'b', until = 'infinity', added = 1 WHERE id = 3`,
  );
  await sql("SYSTEM SYNC CAPTURE shop");
  assert.deepEqual(await find(page, "sort", "null"), ["alive", "3"]);
  assert.deepEqual(await told(page, "ins"), ["\\xff", `…${"x".repeat(40)}b`, "infinity", "1"]);
});

browserTest("a story goes on through a new key, a table without one, and a gap", async (page) => {
  source(
    "UPDATE items SET id = 4 WHERE id = 3; UPDATE items SET id = 5 WHERE id = 4; DELETE FROM items WHERE id = 2",
    "UPDATE notes SET n = 2 WHERE n = 1",
  );
  await sql("SYSTEM SYNC CAPTURE shop");
  assert.deepEqual(await find(page, "id", "3"), ["key changed", "3"]);
  assert.deepEqual(await told(page, "strong"), ["Key changed", "Updated", "Inserted"]);

  await sql("ALTER CAPTURE shop PAUSE");
  await card(page, "shop").getByRole("row", { name: "items paused" }).waitFor();
  source(
    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()",
    "DELETE FROM items WHERE id = 5",
  );
  await sql("ALTER CAPTURE shop RESYNC", "ALTER CAPTURE shop RESUME", "SYSTEM SYNC CAPTURE shop");
  assert.deepEqual(await find(page, "id", "5"), ["deleted in a gap", "5"]);
  assert.deepEqual(await told(page, "strong"), ["Deleted in a gap", "Key changed", "Updated", "Inserted"]);
  assert.match(await page.locator(".timeline li").first().innerText(), /missed the changes from .* to /);

  await page.getByRole("link", { name: "notes" }).click();
  await card(page, "Latest rows of notes").waitFor();
  assert.deepEqual(await find(page, "n", "2"), ["alive", "b"]);
  assert.deepEqual(await told(page, "strong, ins"), ["Updated", "2", "Inserted"]);
  await sql("DROP CAPTURE shop");
});
