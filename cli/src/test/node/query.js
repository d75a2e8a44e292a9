import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import {
  AWKWARD,
  AWKWARD_NAME,
  AWKWARD_TEXT,
  browserTest,
  card,
  cells,
  click,
  editor,
  ended,
  run,
  sql,
  start,
  texts,
} from "./browser.js";

browserTest("the demo opens on a query that has all four outcomes", async (page) => {
  await page.goto("/#/query");

  assert.match(await run(page), /^Done in .* read [\d,]+ rows/);
  assert.ok((await texts(page.locator(".totals b"))).every((count) => count !== "0"));
});

browserTest("values are shown exactly, and as text", async (page) => {
  await page.goto("/#/query");
  await run(
    page,
    `SELECT ${AWKWARD_TEXT} AS ${AWKWARD_NAME}, 18446744073709551615, 0 / 0, NULL, '\\\\N', ['a\\'b'], 'x\\ty'`,
  );
  assert.deepEqual(await cells(page), [AWKWARD, "18446744073709551615", "nan", "NULL", "\\N", "['a\\'b']", "x\ty"]);
  assert.equal((await texts(page.locator(".grid thead th")))[1], `${AWKWARD}String`);
  await run(page, `SELECT ${AWKWARD_TEXT} AS a FORMAT TabSeparatedRaw`);
  assert.deepEqual(await texts(page.locator("pre.plain")), [`${AWKWARD}\n`]);
});

browserTest("it runs the statement at the cursor or all that are selected, in one session", async (page) => {
  await page.goto("/#/query");
  await run(
    page,
    "SET max_threads = 1, readonly = 1; /* ; /* ; */ ; */ SELECT ';', value -- ;\nFROM system.settings WHERE name = 'max_threads';",
  );
  assert.deepEqual(await cells(page), [";", "0"]);
  await editor(page).press("ControlOrMeta+a");
  await run(page);
  assert.deepEqual(await cells(page), [";", "1"]);
  await page.close();
});

browserTest("it completes tables and their columns, and Tab otherwise leaves the editor", async (page) => {
  await page.goto("/#/query");
  await page.getByRole("link", { name: "readings" }).waitFor();
  await editor(page).getByText("SELECT").waitFor();
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.press("Backspace");
  for (const [typed, offered] of [
    ["SELECT 1 FROM readi", "readings"],
    [" WHERE cel", "celsius"],
  ]) {
    await page.keyboard.type(typed);
    await page.getByRole("option", { name: offered }).click();
  }
  assert.equal(await editor(page).innerText(), "SELECT 1 FROM readings WHERE celsius");
  await page.keyboard.press("Tab");
  assert.match(await page.locator(":focus").innerText(), /^Run/);
});

browserTest("typed lines stay as typed", async (page) => {
  await page.goto("/#/query");
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("SELECT (\n  1\n) FROM readi");
  await page.getByRole("option", { name: "readings" }).waitFor();
  await setTimeout(100);
  await page.keyboard.type("\nJOIN readi");
  await page.getByRole("option", { name: "readings" }).waitFor();
  await setTimeout(100);
  await page.keyboard.press("Tab");
  assert.deepEqual(await texts(page.locator(".cm-line")), ["SELECT (", "  1", ") FROM readi", "JOIN readings"]);
});

browserTest("pasted rows and strings in dollars are not split", async (page) => {
  await page.goto("/#/query");
  await sql("CREATE TABLE pasted (s String)");
  await run(page, `INSERT INTO pasted FORMAT CSV\na;b\nit's\n"c\n\nd;"`);
  await run(page, "INSERT INTO pasted SELECT $$e;f$$");
  assert.equal(await sql("SELECT s FROM pasted ORDER BY s"), "a;b\nc\\n\\nd;\ne;f\nit\\'s");
});

browserTest("nothing runs in place of a lost session", async (page) => {
  await page.goto("/#/query");
  await sql("CREATE DATABASE other", "CREATE TABLE other.pasted (s String)");
  const [request] = await Promise.all([page.waitForRequest(/session_id/), run(page, "USE other")]);
  await fetch(`${request.url().replace(/query_id=\w+/, "")}&close_session=1`, { method: "POST", body: "SELECT 1" });
  assert.equal(await run(page, "INSERT INTO pasted VALUES ('lost')"), "Failed");
  assert.match(await page.getByRole("alert").innerText(), /^Your session was lost/);
  await run(page, "SELECT count() FROM pasted WHERE s = 'lost'");
  assert.deepEqual(await cells(page), ["0"]);
  await sql("DROP DATABASE other", "DROP TABLE pasted");
});

browserTest("an error is marked in its place until the next edit", async (page) => {
  await page.goto("/#/query");
  assert.equal(await run(page, "SELECT 1;\n-- Second\nSELECT '😀😀', amuont FROM orders"), "Failed");
  assert.deepEqual(await texts(page.locator(".error-place")), ["amuont"]);
  assert.match(await page.getByRole("alert").innerText(), /Did you mean amount/);
  await page.keyboard.type(" ");
  assert.equal(await page.getByRole("alert").count(), 0);
});

browserTest("rows stream in, and Cancel ends the statement on the server", async (page) => {
  await page.goto("/#/query");
  await start(page, "SELECT number, repeat('x', 100) AS endless FROM system.numbers WHERE number < 40000");
  assert.equal((await cells(page))[0], "0");
  await page.getByRole("status").getByText("Running for").waitFor();
  await click(page, "Cancel");
  assert.match(await ended(page), /^Cancelled/);
  while ((await sql("SELECT count() FROM system.processes WHERE query LIKE '%AS endles' || 's%'")) !== "0") {
    await setTimeout(20);
  }
  await run(page, "SELECT 7");
  assert.deepEqual(await cells(page), ["7"]);
});

browserTest("an endless result is cut, and a late error is not taken for a row", async (page) => {
  await page.goto("/#/query");
  assert.match(await run(page, "SELECT number FROM system.numbers"), /^Stopped/);
  assert.match(await card(page, "Result").innerText(), /The first 100,000 rows/);
  await page.locator(".grid").press("End");
  await page.getByRole("cell", { name: "99999", exact: true }).waitFor();

  assert.match(await run(page, "SELECT repeat('x', 100), intDiv(1, number - 50000) FROM numbers(60000)"), /^Failed/);
  assert.match(await page.getByRole("alert").innerText(), /zero/i);
  assert.ok(Number(await page.locator(".grid table").getAttribute("aria-rowcount")) <= 50_000);
});

browserTest("a download is safe for spreadsheets, and runs read-only", async (page) => {
  await page.goto("/#/query");
  await run(page, "SELECT '=1+1' AS formula, -2 AS n");
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "CSV")]);
  assert.equal(download.suggestedFilename(), "result.csv");
  assert.equal(await readFile(await download.path(), "utf8"), '\uFEFF"formula","n"\r\n"\'=1+1",-2\r\n');

  await run(page, "SELECT value FROM system.settings WHERE name = 'readonly'");
  const [again] = await Promise.all([page.waitForEvent("download"), click(page, "JSON")]);
  assert.equal(await readFile(await again.path(), "utf8"), '{"value":"2"}\n');

  await run(page, "SELECT repeat('x', 40), intDiv(1, number - 200000) FROM numbers(210000)");
  await click(page, "CSV");
  assert.match(await page.getByRole("alert").innerText(), /nothing was saved.*zero/i);
});

browserTest("a result is drawn as bars or lines", async (page) => {
  await page.goto("/#/query");
  await run(page, "SELECT 'a'");
  await click(page, "Bar");
  await page.getByText("Nothing to draw").waitFor();

  await run(
    page,
    `SELECT toDate('2025-01-01') + intDiv(number, 2), if(number % 2, 'odd', ${AWKWARD_TEXT}), number - 5 FROM numbers(20)`,
  );
  await click(page, "Bar");
  assert.equal((await texts(page.locator(".bar"))).length, 20);
  await click(page, "Line");
  assert.equal((await texts(page.locator(".line"))).length, 2);
  await page.getByRole("application").press("End");
  assert.deepEqual(await texts(page.locator(".tooltip > *")), ["2025-01-10", `${AWKWARD}: 13`, "odd: 14"]);

  const sales =
    "SELECT 2 - intDiv(number, 2) AS day, number % 2 AS shop, number * 5 % 7 AS n, 1.5 AS price FROM numbers(6)";
  const legend = () => texts(page.locator(".legend button"));
  await run(page, sales);
  assert.deepEqual(await legend(), ["shop 0 · n", "shop 0 · price", "shop 1 · n", "shop 1 · price"]);
  await click(page, "Bar");
  await page.getByLabel("Values").selectOption("n");
  await run(page, sales);
  assert.deepEqual(await legend(), ["shop 0", "shop 1"]);
  assert.deepEqual(await texts(page.locator('.chart text[text-anchor="middle"]')), ["0", "1", "2"]);
  await click(page, "Table");
});

browserTest("the theme follows the system until it is chosen", async (page) => {
  const ground = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  await page.goto("/#/query");
  const light = await ground();
  await page.emulateMedia({ colorScheme: "dark" });
  await page.reload();
  assert.notEqual(await ground(), light);
  await click(page, "Light theme");
  await page.reload();
  await editor(page).waitFor();
  assert.equal(await ground(), light);
});
