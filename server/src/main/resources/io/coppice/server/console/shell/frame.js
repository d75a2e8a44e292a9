// The bar at the top, and under it the page that the address names.
import { capturePage } from "../capture/page.js";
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
  ["tables", "Tables"],
  ["capture", "Capture"],
]);

/** @param {Client} client */
export function showFrame(client) {
  const links = [...TITLES].map(([page, title]) => html("a", { href: address(page), "data-page": page }, title));
  // The query page lives on behind the others, with its text, its result and any running statement.
  const query = new QueryPage(client);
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
    other,
  );

  let visit = new AbortController();
  function route() {
    visit.abort();
    visit = new AbortController();
    hideTooltip();
    const [named, ...names] = currentAddress();
    const page = TITLES.has(named) ? named : "query";
    document.title = `${TITLES.get(page)} · Coppice`;
    links.forEach((link) => (link.ariaCurrent = link.dataset.page === page ? "page" : null));
    query.element.hidden = page !== "query";
    other.hidden = page === "query";
    if (page === "query") {
      other.replaceChildren();
      query.enter(visit.signal);
    } else {
      other.replaceChildren(...(page === "tables" ? tablePage : capturePage)(client.until(visit.signal), names));
      other.querySelector("main")?.focus();
    }
  }
  addEventListener("hashchange", route);
  route();
}
