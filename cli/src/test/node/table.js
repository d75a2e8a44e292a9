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
  await click(page.getByRole("dialog"), "Apply");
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

browserTest("a running merge is listed", async (page) => {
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
});
