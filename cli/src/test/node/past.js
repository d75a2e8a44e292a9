import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { URL } from "node:url";
import { SOURCE, browserTest, card, cells, click, source, sql, texts, tool } from "./browser.js";

const PASSWORD = "hush@/ %é";

browserTest("a form shows the source's checks, and then starts a capture of the chosen tables", async (page) => {
  const { hostname, port, pathname } = new URL(SOURCE);
  const role = `reader_${pathname.slice(1)}`;
  source(
    `CREATE ROLE ${role} LOGIN PASSWORD '${PASSWORD}'`,
    `CREATE TABLE "a ""b" (id int PRIMARY KEY, city text, total numeric); CREATE TABLE keyless (n int)`,
    `INSERT INTO "a ""b" VALUES (1, 'Oslo', 1.50), (2, 'Rome', 2)`,
    `GRANT SELECT ON "a ""b", keyless TO ${role}`,
  );
  /** @type {string[]} */
  const addresses = [];
  page.on("request", (request) => addresses.push(request.url()));
  await page.goto("/#/capture");
  await page.getByRole("link", { name: "Follow a PostgreSQL database" }).press("Enter");
  await page.getByRole("textbox", { name: "Host" }).focus();
  for (const value of [hostname, port, pathname.slice(1), role, PASSWORD]) {
    await page.keyboard.type(value);
    await page.keyboard.press(value === PASSWORD ? "Enter" : "Tab");
  }
  await card(page, "Checks").getByText(`Run ALTER ROLE ${role} REPLICATION`).waitFor();
  await page.getByRole("row", { name: /keyless failed.*REPLICA IDENTITY FULL/ }).waitFor();
  await click(page, "Start the capture");
  assert.match(await page.getByRole("alert").innerText(), /check again: role/);

  source(`ALTER ROLE ${role} REPLICATION`);
  await click(page, "Check the source");
  await page.getByRole("textbox", { name: "Name of the capture" }).fill("towns");
  await page.keyboard.press("Enter");
  await card(page, "The capture towns has started").waitFor();
  await sql("SYSTEM SYNC CAPTURE towns");
  assert.equal(await sql("SELECT name FROM system.capture_tables WHERE capture = 'towns' FORMAT TSVRaw"), 'a "b');
  const kept = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, location.href]));
  assert.doesNotMatch(kept + addresses.join() + (await sql("SELECT * FROM system.query_log")), /hush(@|%40)/);
});

browserTest("a table's past leads to a transaction, and that to its undo", async (page) => {
  source(`UPDATE "a ""b" SET city = 'Bern' WHERE id = 1; DELETE FROM "a ""b" WHERE id = 2`);
  await sql("SYSTEM SYNC CAPTURE towns");
  await page.goto(`/#/tables/towns/${encodeURIComponent('a "b')}`);
  await page.getByRole("link", { name: "See its past" }).click();
  assert.deepEqual(await cells(page), ["1", "Bern", "1.50"]);
  await page.getByRole("slider").press("Home");
  await card(page, "Rows at").waitFor();
  assert.deepEqual(await cells(page), ["1", "Oslo", "1.50", "2", "Rome", "2"]);
  await page.getByRole("textbox", { name: "At (UTC)" }).fill("2001-01-01");
  await page.keyboard.press("Enter");
  await page.getByText("The history begins later").waitFor();

  await page.getByRole("slider").press("End");
  await click(page, "Between two times");
  assert.deepEqual((await texts(card(page, "What differs").locator("dd"))).sort(), ["2", "2", "Oslo → Bern", "Rome"]);
  await page.getByRole("link", { name: "Transaction" }).first().click();
  assert.deepEqual(await texts(card(page, "Changes").locator(".badge")), ["update", "delete"]);
  await click(page, "Write the script");
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Download")]);
  const file = await download.path();
  assert.equal(await page.getByRole("textbox", { name: "Script" }).inputValue(), await readFile(file, "utf8"));
  tool("postgresql", "run", "psql", SOURCE, "-v", "ON_ERROR_STOP=1", "-f", file);
  await sql("SYSTEM SYNC CAPTURE towns");
  assert.equal(await sql('SELECT city FROM towns.`a "b` ORDER BY id'), "Oslo\nRome");

  await page.goto(`/#/capture/towns/${encodeURIComponent('a "b')}`);
  await page.getByRole("row", { name: "Oslo" }).getByRole("button").click();
  await card(page, "Timeline").getByRole("link", { name: "Transaction" }).first().click();
  await card(page, "Changes").getByText("Bern → Oslo").waitFor();
});

browserTest("a view says whether it is live or scheduled", async (page) => {
  for (const [view, total, mode] of [
    ["counted", "count()", "live"],
    ["guessed", "uniq(id)", "scheduled"],
  ]) {
    await sql(`CREATE MATERIALIZED VIEW ${view} AS SELECT city, ${total} AS n FROM towns.\`a "b\` GROUP BY city`);
    await page.goto(`/#/tables/default/${view}`);
    await card(page, "Refresh").getByText(mode, { exact: true }).waitFor();
    await sql(`DROP VIEW ${view}`);
  }
});

browserTest("Tab reaches every control of every page, and each has a name", async (page) => {
  const table = `towns/${encodeURIComponent('a "b')}`;
  for (const [place, last] of [
    ["query", ".recent"],
    [`tables/${table}`, ".range"],
    [`capture/${table}`, ".pick"],
    [`past/${table}/rows`, ".grid"],
    ["new-capture", "input"],
    ["import", "input"],
  ]) {
    await page.goto(`/#/${place}`);
    await page.locator(".page:not([hidden])").locator(last).first().waitFor();
    const controls = await page.evaluateHandle(() => {
      const all = [...document.querySelectorAll("a, button, input, select, summary, [role=application], .grid")];
      const left = new Set(all.filter((each) => each.checkVisibility() && !each.matches(":disabled")));
      addEventListener("focusin", ({ target }) => target instanceof Element && left.delete(target));
      return left;
    });
    const unreached = () =>
      controls.evaluate((left) =>
        [...left].filter((each) => each.isConnected).map((each) => each.ariaLabel ?? each.textContent),
      );
    for (let round = 0; round < 10 && (await unreached()).length > 0; round++) {
      await Promise.all(Array.from({ length: 25 }, () => page.keyboard.press("Tab")));
    }
    assert.deepEqual(await unreached(), []);
    assert.doesNotMatch(
      await page.locator("body").ariaSnapshot(),
      /- (button|link|textbox|combobox|slider|checkbox):?$/m,
    );
  }
  await sql("DROP CAPTURE towns", "DROP DATABASE towns");
});

browserTest("keys that are not valid UTF-8 have a timeline each", async (page) => {
  const url = new URL(SOURCE);
  url.pathname += "_bytes";
  source(`CREATE DATABASE ${url.pathname.slice(1)} ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0`);
  /** @param {string} statement */
  const change = (statement) => tool("postgresql", "run", "psql", url.href, "-v", "ON_ERROR_STOP=1", "-c", statement);
  change(
    String.raw`CREATE TABLE t (k text PRIMARY KEY, v text); INSERT INTO t VALUES (E'\xE9', 'one'), (E'\xE8', 'two')`,
  );
  await sql(`CREATE CAPTURE raw FROM '${url.href}'`, "SYSTEM SYNC CAPTURE raw");
  change("UPDATE t SET v = 'three' WHERE v = 'one'");
  await sql("SYSTEM SYNC CAPTURE raw");
  await page.goto("/#/capture/raw/t");
  await page.getByRole("row", { name: "two" }).waitFor();
  await page.getByRole("row", { name: "three" }).getByRole("button").click();
  assert.deepEqual(await texts(page.locator(".timeline strong")), ["Updated", "Copied"]);
  await sql("DROP CAPTURE raw", "DROP DATABASE raw");
  source(`DROP DATABASE ${url.pathname.slice(1)} WITH (FORCE)`);
});

browserTest("an ordinary table that keeps its history has a past too", async (page) => {
  await sql(
    "CREATE TABLE kept (id bigint PRIMARY KEY, change text) SETTINGS history_retention = '1 day'",
    "INSERT INTO kept VALUES (1, 'old')",
  );
  const before = await sql("SELECT toString(max(commit_time), 'UTC') FROM system.table_history WHERE table = 'kept'");
  await sql("UPDATE kept SET change = 'new' WHERE id = 1");
  await page.goto("/#/tables/default/kept");
  await page.getByRole("link", { name: "See its past" }).click();
  await click(page, "Between two times");
  await card(page, "What differs").getByText("insert").waitFor();
  await page.getByRole("textbox", { name: "From (UTC)" }).fill(before);
  await page.keyboard.press("Enter");
  await card(page, "What differs").getByText("old → new").waitFor();
  assert.equal(await page.getByRole("link", { name: "Transaction" }).count(), 0);
  await sql("DROP TABLE kept");
});
