import assert from "node:assert/strict";
import { browserTest, cells, click, run, sql, texts } from "./browser.js";

browserTest("a user signs in, and has only that user's rights", async (page) => {
  const password = "pässword: ✓ ";
  await sql(
    "CREATE DATABASE sales",
    "CREATE TABLE sales.days ORDER BY day AS SELECT number AS day FROM numbers(3)",
    `CREATE USER ann IDENTIFIED BY '${password}'`,
    "GRANT READ ON sales.* TO ann",
  );
  await page.goto("/#/query");
  await click(page, "Sign out");
  await page.getByLabel("User").fill("ann");
  await page.getByLabel("Password").fill("wrong");
  await page.keyboard.press("Enter");
  assert.match(await page.getByRole("alert").innerText(), /password/);
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");

  assert.deepEqual(await texts(page.locator("aside a span")), ["days"]);
  await run(page, "SELECT currentUser(), count() FROM sales.days");
  assert.deepEqual(await cells(page), ["ann", "3"]);
  assert.equal(await run(page, "SELECT * FROM orders"), "Failed");
  assert.match(await page.getByRole("alert").innerText(), /READ/);

  await page.reload();
  await page.getByLabel("Password").waitFor();
  assert.doesNotMatch(
    await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, document.cookie])),
    /ssword/,
  );
  await page.close();
});
