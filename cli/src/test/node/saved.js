import assert from "node:assert/strict";
import { URL } from "node:url";
import { AWKWARD, browserTest, card, cells, click, editor, ended, run, sql, start, texts } from "./browser.js";

/** @import { Page } from "playwright-core" */

/**
 * @param {Page} page
 * @param {string} text
 */
async function write(page, text) {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.press("Backspace");
  await page.keyboard.insertText(text);
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function saveAs(page, name, shared = false) {
  await editor(page).press("ControlOrMeta+s");
  await page.getByRole("dialog").getByRole("checkbox").setChecked(shared);
  await page.getByRole("textbox", { name: "Name" }).fill(name);
  await page.keyboard.press("Enter");
  await page.getByRole("navigation", { name: "Saved queries" }).getByText(name).waitFor();
}

/** @param {Page} page */
async function linkOf(page) {
  await click(page, "Link");
  const link = await page.getByRole("textbox", { name: "Address" }).inputValue();
  await page.keyboard.press("Escape");
  return link;
}

browserTest("each result of a script is shown, and each tab keeps its own", async (page) => {
  await page.goto("/#/query");
  await write(page, "SELECT 'first'; SET max_threads = 2; SELECT 'second'; SELECT nothing; SELECT 'never'");
  await editor(page).press("ControlOrMeta+a");
  assert.equal(await run(page), "Failed · 1 later statement did not run");
  assert.deepEqual(await cells(page), ["first", "second"]);
  assert.equal(await page.locator(".step").count(), 4);

  await click(page, "New tab");
  await run(page, "SELECT 'other'");
  assert.deepEqual(await cells(page), ["other"]);
  await click(page, "Query 1");
  assert.deepEqual(await cells(page), ["first", "second"]);
  await page.reload();
  await click(page, "Query 2");
  assert.equal(await editor(page).innerText(), "SELECT 'other'");
  await click(page, "Close Query 2");
  await click(page, "Close it");
  await editor(page).getByText("first").waitFor();
});

browserTest("a row that looks like SQL is not dropped without a question", async (page) => {
  await sql("CREATE TABLE words (s String)");
  await write(page, "INSERT INTO words FORMAT CSV\nup\n\nshow time\nlater");
  await editor(page).press("ControlOrMeta+Home");
  await start(page);
  assert.match(await page.getByRole("dialog").innerText(), /show time/);
  await page.keyboard.press("Escape");
  assert.equal(await ended(page), "Nothing has run.");
  assert.equal(await sql("SELECT count() FROM words"), "0");
});

browserTest("a first map explains parts and granules", async (page) => {
  await run(page, "SELECT sum(amount) FROM orders");
  await click(card(page, "Parts and granules"), "Got it");
  await run(page);
  assert.equal(await card(page, "Parts and granules").count(), 0);
});

browserTest("two windows do not overwrite a saved query unasked, and no password is saved", async (page) => {
  await write(page, "SELECT 'one'");
  await saveAs(page, AWKWARD, true);
  const other = await page.context().newPage();
  await other.goto(await linkOf(page));
  await editor(other).getByText("one").waitFor();
  await write(other, "SELECT 'theirs'");
  await saveAs(other, "Theirs");
  await other.close();

  await write(page, "SELECT 'mine'");
  await click(page, "Save");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").getByText("SELECT 'theirs'").waitFor();
  await click(page, "Keep both");
  await page.getByRole("link", { name: "Theirs" }).click();
  await editor(page).getByText("theirs").waitFor();
  await page.getByRole("link", { name: `${AWKWARD} shared` }).click();
  await editor(page).getByText("mine").waitFor();

  await write(page, "SELECT 1; CREATE USER eve IDENTIFIED BY 'hush'");
  for (const action of ["Save", "Link"]) {
    await click(page, action);
    assert.match(await page.getByRole("alert").innerText(), /password/);
  }
});

browserTest("a link opens its text in a new tab, and runs nothing", async (page) => {
  await write(page, "DROP TABLE words -- é/#%");
  const link = await linkOf(page);
  await write(page, "SELECT 'kept'");
  await page.goto(link);
  await editor(page).getByText("é/#%").waitFor();
  assert.equal(await page.getByRole("status").innerText(), "Nothing has run yet.");
  assert.equal(await sql("EXISTS TABLE words"), "1");
  await saveAs(page, "Harmful");
});

browserTest("a dashboard draws saved charts over the range in its link, and only reads", async (page) => {
  await click(page, "New tab");
  await run(
    page,
    "SELECT toDate('2025-01-01') + number AS day, number FROM numbers(9) WHERE day >= {from:DateTime} AND day <= {to:DateTime}",
  );
  await page.getByRole("combobox", { name: "Time range" }).selectOption("between");
  await page.getByRole("textbox", { name: "From" }).fill("2025-01-01");
  await run(page);
  await click(page, "Bar");
  await saveAs(page, "Days");
  await click(page, "New tab");
  await write(page, `SELECT * FROM url('${new URL(page.url()).origin}/ping', LineAsString)`);
  await saveAs(page, "Outside");

  await page.getByRole("link", { name: "Dashboards" }).click();
  await click(page, "New dashboard");
  await page.keyboard.type("Week\n");
  for (const label of ["Days", "Harmful", "Outside"]) {
    await click(page, "Add a chart");
    await page.getByRole("combobox", { name: "Saved query" }).selectOption({ label });
    await click(page, "Add");
    await card(page, label).waitFor();
  }
  await card(page, "Days").getByText("No rows").waitFor();
  await page.getByRole("combobox", { name: "Time range" }).selectOption("between");
  await page.getByRole("textbox", { name: "From" }).fill("2025-01-03");
  await page.getByRole("textbox", { name: "As of" }).fill("2025-01-06");
  await page.keyboard.press("Enter");
  await page.locator(".bar").first().waitFor();
  await page.reload();
  assert.equal((await texts(page.locator(".bar"))).length, 4);
  assert.match(await card(page, "Harmful").getByRole("alert").innerText(), /only SELECT/);
  assert.match(await card(page, "Outside").getByRole("alert").innerText(), /cannot call url/);
  await sql("DROP TABLE words");
});
