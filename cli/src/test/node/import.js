import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { AWKWARD, AWKWARD_NAME, browserTest, card, cells, click, sql, texts } from "./browser.js";

/** @import { Page } from "playwright-core" */

/**
 * @param {Page} page
 * @param {string} name
 * @param {Buffer} buffer
 */
const choose = (page, name, buffer) =>
  page.getByLabel("File", { exact: true }).setInputFiles({ name, buffer, mimeType: "application/octet-stream" });

browserTest(
  "a dropped file shows its columns and bad rows, which are left out only if the user agrees",
  async (page) => {
    await page.goto("/#/query");
    await page.locator(".cm-content").evaluate((editor) => {
      const dataTransfer = new DataTransfer();
      const rows =
        "Sales by day\nday;shop;units;amount\n13.01.2025;a;1;1.300,50\n02.01.2025;b;few;2,00\n03.01.2025;c;;3,25\n";
      dataTransfer.items.add(new File([rows], "sales {1}*.csv"));
      editor.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    });
    await page.getByText("The table default.sales will be created with 3 rows").waitFor();
    await page.getByText("as a title").waitFor();
    await page.getByLabel("Name of shop").fill(AWKWARD);
    await page.getByLabel("Type of units").fill("Int32");
    await page.keyboard.press("Enter");
    const [line, cause] = await texts(card(page, "Bad rows").locator("td"));
    assert.equal(line, "4");
    assert.match(cause, /units.*few/);
    assert.deepEqual((await cells(page)).slice(0, 4), ["2025-01-13", "a", "1", "1300.5"]);

    await click(page, "Import");
    await page.getByText("Nothing was imported").waitFor();
    assert.equal(await sql("EXISTS TABLE sales"), "0");
    await page.keyboard.press("Space");
    await click(page, "Import");
    await page.getByText("Wrote 2 rows to default.sales, and left out 1 bad row.").waitFor();
    assert.equal(
      await sql(`SELECT day, ${AWKWARD_NAME}, units, amount FROM sales ORDER BY day`),
      "2025-01-03\tc\t\\N\t3.25\n2025-01-13\ta\t1\t1300.5",
    );
  },
);

browserTest("a compressed file is added to a table, once its doubt is settled", async (page) => {
  await choose(page, "more.tsv.gz", gzipSync("day\tunits\n03/04/2025\t7\n"));
  assert.match(await page.getByRole("alert").innerText(), /two ways/);
  await page.getByRole("combobox", { name: "Dates" }).selectOption("dmy");
  await page.getByRole("textbox", { name: "Table, new or existing" }).fill("sales");
  await page.keyboard.press("Enter");
  await page.getByText("1 row will be added to the existing table default.sales").waitFor();
  await click(page, "Import");
  await card(page, "Imported").waitFor();
  assert.equal(await sql("SELECT day FROM sales WHERE units = 7"), "2025-04-03");
  await sql("DROP TABLE sales");
});

browserTest("a cancelled import stores nothing", async (page) => {
  await sql(
    "CREATE TABLE slow (n Int64)",
    "CREATE MATERIALIZED VIEW endless ENGINE = Memory AS SELECT n FROM slow, numbers(1e13) WHERE intHash64(number) % 2 = n + number % 2",
  );
  await choose(page, "slow.csv", Buffer.from("n\n7\n"));
  await click(page, "Import");
  await click(page, "Cancel");
  await page.getByText("Cancelled. Nothing was imported.").waitFor();
  assert.equal(await sql("SELECT count() FROM slow"), "0");
  await sql("DROP VIEW endless", "DROP TABLE slow");
});
