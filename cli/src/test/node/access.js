import assert from "node:assert/strict";
import { browserTest, cells, click, editor, run, sql, texts } from "./browser.js";

browserTest("a user signs in, and has only that user's rights", async (page) => {
  const password = "pässword: ✓ ";
  await sql(
    "CREATE DATABASE sales",
    "CREATE TABLE sales.days ORDER BY day SETTINGS index_granularity = 64 AS SELECT number AS day, intHash32(number) % 500 AS shop FROM numbers(4096)",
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

  assert.deepEqual(await texts(page.locator('aside [aria-label="Tables"] a span')), ["days"]);
  await run(page, "SELECT currentUser(), count() FROM sales.days");
  assert.deepEqual(await cells(page), ["ann", "4096"]);
  assert.equal(await run(page, "SELECT * FROM orders"), "Failed");
  assert.match(await page.getByRole("alert").innerText(), /READ/);

  assert.match(await run(page, "ALTER USER ann IDENTIFIED BY 'her ssword''s'"), /^Done/);
  await run(page, "SELECT max(shop) AS password FROM sales.days WHERE shop = 1 AND day > 0");
  assert.deepEqual(await cells(page), ["1"]);

  await sql("ALTER USER ann IDENTIFIED BY 'third'");
  await page.getByRole("link", { name: "Tables", exact: true }).click();
  await page.getByRole("dialog").getByLabel("Password").fill("third");
  await page.keyboard.press("Enter");
  await click(page, "Ask the advisor");
  await page.getByText("Needs ADMIN").first().waitFor();
  assert.equal(await page.getByRole("button", { name: "Apply…" }).count(), 0);

  await page.getByRole("link", { name: "Query", exact: true }).click();
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.insertText("; ALTER USER ann IDENTIFIED BY 'third'");
  await page.reload();
  await page.getByLabel("Password").waitFor();
  assert.doesNotMatch(
    await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, document.cookie])),
    /third|her ssword|✓/,
  );
  await page.getByLabel("User").fill("ann");
  await page.getByLabel("Password").fill("third");
  await page.keyboard.press("Enter");
  assert.equal(
    await editor(page).innerText(),
    "SELECT max(shop) AS password FROM sales.days WHERE shop = 1 AND day > 0;",
  );
  await click(page, "Sign out");
  await page.getByLabel("Password").waitFor();
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(sessionStorage)), /SELECT/);
  await page.close();
});
