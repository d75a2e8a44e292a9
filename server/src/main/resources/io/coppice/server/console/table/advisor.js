// The rows of ADVISE TABLE, each with a button that runs its statement.
import { name } from "../sql/quoting.js";
import { statements } from "../sql/statements.js";
import { confirm } from "../ui/confirm.js";
import { button, fill, html } from "../ui/dom.js";
import { bytes, cut, whole } from "../ui/figures.js";
import { badge, card, empty, load, meter } from "../ui/panels.js";

/** @import { Table } from "../sql/catalog.js" */
/** @import { Client } from "../sql/client.js" */

/**
 * @typedef {object} Advice
 * @property {string} kind
 * @property {string} statement
 * @property {string} reason
 * @property {number} rows_now
 * @property {number} rows_after
 * @property {string[]} worse_queries
 * @property {number} bytes_to_rewrite
 */

/** @param {Advice} advice */
function forecast({ rows_now: now, rows_after: after }) {
  /** @type {(label: string, rows: number) => (HTMLElement)[]} */
  const line = (label, rows) => [
    html("span", { class: "muted" }, label),
    meter(rows / Math.max(now, after)),
    html("span", { class: "number" }, whole(rows)),
  ];
  return html("div", { class: "forecast" }, line("Rows read", now), line("Forecast", after));
}

/** @param {Advice} advice */
function losers({ worse_queries: queries }) {
  const title = `${queries.length === 1 ? "One query" : `${queries.length} queries`} would read more`;
  return (
    queries.length > 0 &&
    html(
      "details",
      {},
      html("summary", {}, title),
      queries.map((query) => html("pre", { class: "statement" }, cut(query, 1000))),
    )
  );
}

/**
 * @param {Advice} advice
 * @param {(advice: Advice) => void} apply
 */
function adviceRow(advice, apply) {
  const { kind, reason, statement } = advice;
  return html(
    "article",
    { class: "advice" },
    badge(kind, kind === "warning" ? "busy" : kind === "good" ? "good" : "plain"),
    html("div", {}, html("p", {}, reason), statement && html("pre", { class: "statement" }, statement), losers(advice)),
    html("div", {}, statement && advice.rows_now > 0 && forecast(advice)),
    statement && button("Apply…", "", () => apply(advice)),
  );
}

/**
 * @param {Client} client
 * @param {Table} table
 * @param {() => void} onApplied
 */
export function advisorCard(client, table, onApplied) {
  const body = html(
    "div",
    { "aria-live": "polite" },
    empty(
      "Would another key or an index read less?",
      "The advisor tries them on a sample, with the logged queries of this table. It changes nothing.",
    ),
  );
  const asking = button("Ask the advisor", "primary", ask);

  function ask() {
    fill(body, empty("Trying other layouts…"));
    /** @type {Promise<Advice[]>} */
    const rows = client.rows(`ADVISE TABLE ${name(table.database, table.name)}`);
    load(
      body,
      rows.then((all) => all.map((advice) => adviceRow(advice, apply))),
    );
  }

  /** @param {Advice} advice */
  async function rewrite({ statement }) {
    // Going to another page does not cancel it.
    for (const { sql } of statements(statement)) {
      await client.until(null).send(sql);
    }
    onApplied();
    return empty("Applied", html("code", {}, statement), "Ask again to see whether there is more to gain.");
  }

  /** @param {Advice} advice */
  async function apply(advice) {
    const cost = html(
      "p",
      { class: "muted" },
      `It goes through up to ${bytes(advice.bytes_to_rewrite)} of parts. Queries go on meanwhile.`,
    );
    if (
      await confirm(
        "Run this statement?",
        "Apply",
        html("pre", { class: "statement" }, advice.statement),
        cost,
        losers(advice),
      )
    ) {
      fill(
        body,
        empty("Applying…", "It goes on while you visit the console’s other pages. Closing this tab cancels it."),
      );
      asking.focus();
      load(body, rewrite(advice));
    }
  }
  return card("Advisor", [html("span", { class: "grow" }), asking], body);
}
