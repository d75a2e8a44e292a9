import assert from "node:assert/strict";
import { AWKWARD, AWKWARD_NAME, AWKWARD_TEXT, browserTest, card, click, run, sql, texts } from "./browser.js";

browserTest("ranges and depths show where parts overlap", async (page) => {
  await page.goto("/#/tables/default/readings");
  const parts = Number(await sql("SELECT count() FROM system.parts WHERE table = 'readings'"));
  assert.equal((await texts(page.locator(".range.overlaps"))).length, parts);
  const depth = Number(await sql("SELECT system$clustering_depth('readings')"));
  assert.equal((await texts(page.locator(".depth dd")))[0], String(Number(depth.toFixed(2))));
  assert.match(await card(page, "Columns").innerText(), /celsius\s+Float32\s+\w+.*\s[\d.]+ [kM]B/);

  await page.getByRole("link", { name: "orders" }).click();
  await page.getByRole("heading", { name: "orders" }).waitFor();
  await page.locator(".range").first().waitFor();
  assert.equal(await page.locator(".range.overlaps").count(), 0);
  await page.getByRole("combobox", { name: "Column" }).selectOption("customer");
  await page.locator(".range.overlaps").first().hover();
  assert.match(await page.getByRole("tooltip").innerText(), /Overlaps \d+ other parts/);
});

browserTest("advice is applied to a table with awkward names", async (page) => {
  await sql(
    `CREATE DATABASE ${AWKWARD_NAME}`,
    `CREATE TABLE ${AWKWARD_NAME}.${AWKWARD_NAME} ORDER BY n SETTINGS index_granularity = 64 AS
     SELECT number AS n, concat(${AWKWARD_TEXT}, toString(intHash64(number) % 500)) AS ${AWKWARD_NAME} FROM numbers(4096)`,
  );
  await page.goto("/#/query");
  const read = async () =>
    Number(
      /read ([\d,]+) rows/
        .exec(
          await run(
            page,
            `SELECT sum(n) FROM ${AWKWARD_NAME}.${AWKWARD_NAME} WHERE ${AWKWARD_NAME} = ${AWKWARD_TEXT} || '7'`,
          ),
        )?.[1]
        .replace(",", ""),
    );
  const before = await read();
  await card(page, "Skipping map").getByRole("link").first().click();
  await page.getByRole("combobox", { name: "Column" }).selectOption(AWKWARD);
  await page.getByRole("application", { name: AWKWARD }).waitFor();
  await page.locator(".depth:not([aria-busy] *)").waitFor();

  await click(page, "Ask the advisor");
  await click(page.getByRole("article").first(), "Apply…");
  // The statement is held back until the page has been left and opened again.
  /** @type {Promise<import("playwright-core").Route>} */
  const held = new Promise((resolve) => {
    page.route(/\?dialect=clickhouse$/, resolve, { times: 1 });
  });
  await click(page.getByRole("dialog"), "Apply");
  await held;
  await page.getByRole("link", { name: "Query", exact: true }).click();
  await page.getByRole("button", { name: "Run", exact: true }).waitFor();
  await page.goBack();
  await page.getByText("Applying…").waitFor();
  await (await held).continue();
  await page.getByText("Applied", { exact: true }).waitFor();
  await page.getByText("Clustered by").waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
  await page.getByRole("link", { name: "Query", exact: true }).click();
  assert.ok((await read()) < before / 2);
});

browserTest("the page tells what the server has built by itself", async (page) => {
  await sql(
    `CREATE TABLE traces ORDER BY n SETTINGS index_granularity = 64 AS
     SELECT number AS n, hex(SHA256(toString(number))) AS id FROM numbers(20000)`,
  );
  await page.goto("/#/tables/default/traces");
  await card(page, "Self-tuning").getByText("Nothing built").waitFor();
  await sql(...[1, 2, 3].map((n) => `SELECT n FROM traces WHERE id = hex(SHA256('${n}'))`));
  await card(page, "Self-tuning").getByText("ready", { exact: true }).waitFor();
  assert.match(await card(page, "Self-tuning").innerText(), /index of values\s+id\s+ready\s+3 queries read/);
});

browserTest("an empty table, a view and a missing table each say what they are", async (page) => {
  await sql("CREATE TABLE bare (id int, tags Array(String))", "CREATE VIEW seen AS SELECT 1 AS one");
  for (const [table, said] of [
    ["bare", "No parts"],
    ["seen", "CREATE VIEW"],
    ["gone", "No such table"],
  ]) {
    await page.goto(`/#/tables/default/${table}`);
    await page.getByText(said).waitFor();
    assert.equal(await page.getByRole("alert").count(), 0);
  }
});

browserTest("the page opens on the first key, lists the largest column first, and follows new rows", async (page) => {
  await sql("CREATE TABLE growing (a int, b int, wide String) ORDER BY (b, a)");
  await page.goto("/#/tables/default/growing");
  await page.getByRole("heading", { name: "growing" }).waitFor();
  assert.equal(await page.getByRole("combobox", { name: "Column" }).inputValue(), "b");
  await sql(
    "INSERT INTO growing SELECT 1, 1, hex(SHA256(toString(number))) FROM numbers(321)",
    "OPTIMIZE TABLE growing",
  );
  await page.locator(".facts").getByText("321", { exact: true }).waitFor();
  await page.getByRole("link", { name: "growing 321" }).waitFor();
  await card(page, "Columns").locator("tbody tr:first-child").getByText("wide").waitFor();
});

browserTest("no page is wider than a phone", async (page) => {
  await page.setViewportSize({ width: 360, height: 700 });
  for (const [place, last] of [
    ["query", ".cm-editor"],
    ["tables/default/orders", ".range"],
    ["capture", ".pick"],
    ["past/shop/customers/changes", ".moment"],
    ["new-capture", ".field"],
    ["import", ".drop"],
  ]) {
    await page.goto(`/#/${place}`);
    await page.locator(".page:not([hidden])").locator(last).first().waitFor();
    if (place === "query") {
      await run(page, "SELECT customer, sum(amount) FROM orders WHERE customer < 9 GROUP BY 1");
    }
    const beyond = await page.evaluate(() =>
      [...document.querySelectorAll(".top > *, main .card, main .card > :is(header, footer) *")]
        .filter((each) => each.getBoundingClientRect().right > innerWidth)
        .map((each) => `${each.tagName} ${each.className}`),
    );
    assert.deepEqual(beyond, []);
  }
  await page.close();
});

browserTest("a running merge is listed, and so is OPTIMIZE", async (page) => {
  await page.goto("/#/tables/default/orders");
  await page.getByText("None is running").waitFor();
  // Each new key has the background sort the table again, until a poll catches it.
  for (let key = 1000; !(await page.locator(".merge").count()); key++) {
    await sql(`ALTER TABLE orders CLUSTER BY (customer % ${key})`);
    await page
      .locator(".merge")
      .first()
      .waitFor({ timeout: 5000 })
      .catch(() => {});
    assert.ok(key < 1020, "No merge was ever listed");
  }

  // A new key leaves it all to do. On a fast machine it may still end between two polls.
  const listed = page.locator(".merge").getByText("optimize").first();
  for (let key = 2000, isSeen = false; !isSeen; key++) {
    assert.ok(key < 2020, "OPTIMIZE was never listed");
    await sql(`ALTER TABLE orders CLUSTER BY (customer % ${key})`);
    const optimizing = sql("OPTIMIZE TABLE orders FINAL").catch(() => {});
    isSeen = Boolean(await Promise.race([listed.textContent().catch(() => null), optimizing.then(() => null)]));
    await sql("KILL QUERY WHERE query LIKE 'OPTIMIZE%'");
    await optimizing;
  }
});
