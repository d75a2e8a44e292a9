import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import process from "node:process";
import { after, test } from "node:test";
import { URL, fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @import { Locator, Page } from "playwright-core" */

const SERVER = process.env.COPPICE_URL ?? "";
const PATIENCE_MILLISECONDS = 60_000;

/** A name or a value that does harm if it is taken for markup or for SQL. */
export const AWKWARD = `<script>alert(1)</script>'"\`\\ é/#%`;
export const AWKWARD_NAME = `\`${AWKWARD.replace(/[\\`]/g, "\\$&")}\``;
export const AWKWARD_TEXT = `'${AWKWARD.replace(/[\\']/g, "\\$&")}'`;

/**
 * Runs one of the project's tools.
 * @param {string} name
 * @param {string[]} options
 */
export function tool(name, ...options) {
  return execFileSync(fileURLToPath(new URL(`../../../../tools/${name}`, import.meta.url)), options, {
    encoding: "utf8",
  }).trim();
}

export const SOURCE = process.env.COPPICE_SOURCE_URL ?? "";

/** @param {string[]} transactions */
export const source = (...transactions) =>
  tool("postgresql", "run", "psql", SOURCE, "-v", "ON_ERROR_STOP=1", ...transactions.flatMap((each) => ["-c", each]));

const browser = await chromium.launch({ executablePath: tool("chromium"), args: ["--disable-gpu", "--disable-quic"] });
const tabs = await browser.newContext({ baseURL: SERVER, viewport: { width: 1400, height: 1000 } });
after(() => browser.close());

/**
 * Runs statements beside the browser.
 * @param {string[]} statements
 * @returns {Promise<string>} the last one's result
 */
export async function sql(...statements) {
  let answer = "";
  for (const body of statements) {
    const response = await fetch(SERVER, { method: "POST", body });
    answer = (await response.text()).trimEnd();
    assert.ok(response.ok, answer);
  }
  return answer;
}

/** @type {string[]} */
const faults = [];
/** @type {Page | null} */
let tab = null;

async function newTab() {
  const page = await tabs.newPage();
  page.setDefaultTimeout(PATIENCE_MILLISECONDS);
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("dialog", (dialog) => dialog.dismiss().then(() => faults.push(`An alert: ${dialog.message()}`)));
  page.on(
    "console",
    (line) => line.type() === "error" && !line.text().startsWith("Failed to load") && faults.push(line.text()),
  );
  page.on("request", (request) => new URL(request.url()).origin !== SERVER && faults.push(request.url()));
  return page;
}

/**
 * A test that also fails on a script's error, an alert, a breach of the page's policy, or a request to elsewhere.
 * Tests share a tab, which saves loading the console, until one fails or closes it.
 * With COPPICE_SCREENSHOTS, each leaves a picture of its end in that folder.
 * @param {string} name
 * @param {(page: Page) => Promise<void>} work
 */
export function browserTest(name, work) {
  test(name, async () => {
    const page = tab && !tab.isClosed() ? tab : await newTab();
    tab = null;
    try {
      await work(page);
      tab = page;
    } finally {
      if (process.env.COPPICE_SCREENSHOTS && !page.isClosed()) {
        await page.screenshot({ path: `${process.env.COPPICE_SCREENSHOTS}/${name.replace(/\W+/g, "-")}.png` });
      }
      assert.deepEqual(faults.splice(0), []);
    }
  });
}

/** @param {Page} page */
export const editor = (page) => page.getByRole("textbox", { name: "SQL" });

/**
 * @param {Page} page
 * @param {string} name
 */
export const card = (page, name) => page.getByRole("region", { name });

/**
 * @param {Page | Locator} within
 * @param {string} name
 */
export const click = (within, name) => within.getByRole("button", { name, exact: true }).click();

/**
 * @param {Page} page
 * @param {string} [statement] without one, what the editor has
 */
export async function start(page, statement) {
  await page.getByRole("heading", { name: "Recent queries" }).waitFor();
  if (statement) {
    await editor(page).press("ControlOrMeta+a");
    await page.keyboard.press("Backspace");
    await page.keyboard.insertText(statement);
  }
  await editor(page).press("ControlOrMeta+Enter");
}

/**
 * @param {Page} page
 * @returns {Promise<string>} the status, once the statement has ended
 */
export async function ended(page) {
  await page.getByRole("button", { name: "Run", exact: true }).waitFor();
  return page.getByRole("status").innerText();
}

/**
 * @param {Page} page
 * @param {string} [statement]
 */
export async function run(page, statement) {
  await start(page, statement);
  return ended(page);
}

/**
 * The texts of what a locator finds, once it finds something.
 * @param {Locator} locator
 */
export async function texts(locator) {
  await locator.first().waitFor({ state: "attached" });
  return locator.allTextContents();
}

/** @param {Page} page */
export const cells = async (page) => await texts(page.locator(".page:not([hidden]) .grid tbody td:not(:last-child)"));
