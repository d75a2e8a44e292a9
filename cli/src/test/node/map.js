import assert from "node:assert/strict";
import { browserTest, card, click, run, sql, texts } from "./browser.js";

const OUTCOMES = ["skipped", "answered", "read", "read in vain"];

browserTest("the map has a square for each granule, as EXPLAIN ANALYZE counts them", async (page) => {
  const query =
    "SELECT sum(amount) FROM orders WHERE time > '2025-03-01' AND (campaign = 'summer' OR amount BETWEEN 2000 AND 4000) SETTINGS use_query_condition_cache = 0";
  const plan = await sql(`EXPLAIN ANALYZE ${query}`);
  const counts =
    /Granules: \d+ total, (\d+) skipped, (\d+) answered from statistics, (\d+) read, (\d+) read in vain/.exec(plan) ??
    [];
  const [skipped, answered, read, vain] = counts.slice(1).map(Number);
  await page.goto("/#/query");
  await run(page, query);
  const squares = OUTCOMES.map((outcome) => page.locator(`.squares [data-outcome="${outcome}"]`));
  assert.deepEqual(await Promise.all(squares.map(async (each) => (await texts(each)).length)), [
    skipped,
    answered,
    read - vain,
    vain,
  ]);
  const rows = Number(/Rows read: (\d+)/.exec(plan)?.[1]).toLocaleString("en-US");
  assert.match(await card(page, "Skipping map").innerText(), new RegExp(`read ${rows} rows`));

  await page.getByRole("application").press("ArrowDown");
  assert.match(
    await page.getByRole("tooltip").innerText(),
    /^Skipped\s+No row can match time > '2025-03-01.*Part 202501_\w+, granule 1$/s,
  );
  await squares[3].first().hover();
  assert.match(
    await page.getByRole("tooltip").innerText(),
    /^Read in vain.*No row was left after campaign = 'summer' OR/s,
  );
});

browserTest("one granule among a million shows, and zooming finds it", async (page) => {
  await sql("CREATE TABLE fine ORDER BY n SETTINGS index_granularity = 1 AS SELECT number AS n FROM numbers(1000000)");
  await page.goto("/#/query");
  await run(page, "SELECT n FROM fine WHERE n = 777777");
  const marked = page.locator('.squares [data-outcome="read"]');
  assert.equal((await texts(marked)).length, 1);
  assert.deepEqual(await texts(page.locator(".totals b")), ["999,999", "0", "1", "0"]);
  assert.ok(((await marked.boundingBox())?.width ?? 0) >= 4);
  while (!(await page.locator(".map footer").innerText()).includes("Each square is one granule")) {
    await marked.click();
  }
  await marked.hover();
  assert.match(await page.getByRole("tooltip").innerText(), /granule 777,777$/);
  await click(page, "Zoom out");
  assert.match(await page.locator(".map footer").innerText(), /Each square is \d+ granules/);
  await sql("DROP TABLE fine");
});

browserTest("what a stopped scan did not come to is not called skipped", async (page) => {
  await page.goto("/#/query");
  await run(page, "SELECT * FROM orders SETTINGS max_threads = 1");
  assert.notEqual((await texts(page.locator('.totals [data-outcome="not reached"] b')))[0], "0");
  assert.deepEqual(await texts(page.locator('.totals [data-outcome="skipped"] b')), ["0"]);
});
