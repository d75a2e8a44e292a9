import assert from "node:assert/strict";
import process from "node:process";
import { AWKWARD, browserTest, card, click, sql, texts, tool } from "./browser.js";

const SOURCE = process.env.COPPICE_SOURCE_URL ?? "";

/** @param {string[]} transactions */
const source = (...transactions) =>
  tool("postgresql", "run", "psql", SOURCE, "-v", "ON_ERROR_STOP=1", ...transactions.flatMap((each) => ["-c", each]));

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
  await sql(`CREATE CAPTURE shop FROM '${SOURCE}'`, "SYSTEM SYNC CAPTURE shop");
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
  await card(page, "Latest rows").getByText("Bo", { exact: true }).waitFor({ state: "detached" });
  await click(page.getByRole("row", { name: "Ada" }), "Timeline");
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

  await sql("ALTER CAPTURE shop PAUSE");
  await card(page, "shop").locator("header").getByText("paused").waitFor();
  await sql("DROP CAPTURE shop");
});
