// The bar at the top, and under it the page that the address names.
import { capturePage } from "../capture/page.js";
import { newCapturePage } from "../capture/setup.js";
import { dashboardPage } from "../dashboard/page.js";
import { ImportPage } from "../import/page.js";
import { pastPage } from "../past/page.js";
import { transactionPage } from "../past/transaction.js";
import { QueryPage } from "../query/page.js";
import { tablePage } from "../table/page.js";
import { button, html } from "../ui/dom.js";
import { address, currentAddress } from "../ui/address.js";
import { hideTooltip } from "../ui/tooltip.js";
import { brand } from "./brand.js";
import { signOut } from "./sign-in.js";
import { themeSwitch } from "./theme.js";

/** @import { Client } from "../sql/client.js" */

const TITLES = new Map([
  ["query", "Query"],
  ["dashboards", "Dashboards"],
  ["tables", "Tables"],
  ["import", "Import"],
  ["capture", "Capture"],
]);

/**
 * The pages that are made anew for each visit, with the link in the bar that they belong under.
 * @type {Map<string, [string, (client: Client, names: string[]) => HTMLElement[]]>}
 */
const PAGES = new Map([
  ["dashboards", ["dashboards", dashboardPage]],
  ["tables", ["tables", tablePage]],
  ["past", ["tables", pastPage]],
  ["capture", ["capture", capturePage]],
  ["new-capture", ["capture", newCapturePage]],
  ["transaction", ["capture", transactionPage]],
]);

/** @param {Client} client */
export function showFrame(client) {
  const links = [...TITLES].map(([page, title]) => html("a", { href: address(page), "data-page": page }, title));
  // These two live on behind the others, with what was typed and whatever is running.
  const query = new QueryPage(client);
  const imports = new ImportPage(client);
  const other = html("div", { class: "page" });
  document.body.replaceChildren(
    html(
      "header",
      { class: "top" },
      brand(),
      html("nav", { "aria-label": "Pages" }, links),
      themeSwitch(),
      html("span", { class: "user", title: "The signed-in user" }, client.user),
      button("Sign out", "quiet", signOut),
    ),
    query.element,
    imports.element,
    other,
  );

  let visit = new AbortController();
  function route() {
    visit.abort();
    visit = new AbortController();
    hideTooltip();
    const [named, ...names] = currentAddress();
    const [page, make] = PAGES.get(named) ?? [named === "import" ? named : "query"];
    document.title = `${TITLES.get(page)} · Coppice`;
    links.forEach((link) => (link.ariaCurrent = link.dataset.page === page ? "page" : null));
    query.element.hidden = page !== "query";
    imports.element.hidden = page !== "import";
    other.hidden = !make;
    other.replaceChildren(...(make?.(client.until(visit.signal), names) ?? []));
    other.querySelector("main")?.focus();
    if (page === "query") {
      query.enter(visit.signal, names);
    } else if (page === "import") {
      imports.enter();
    }
  }
  addEventListener("hashchange", route);
  route();
}
