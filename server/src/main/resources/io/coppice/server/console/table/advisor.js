// The rows of ADVISE TABLE, each with a button that runs its statement.
import { name, text } from "../sql/quoting.js";
import { statements } from "../sql/statements.js";
import { confirm } from "../ui/confirm.js";
import { button, fill, html } from "../ui/dom.js";
import { bytes, cut, whole } from "../ui/figures.js";
import { badge, card, empty, failure, load, meter } from "../ui/panels.js";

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

/**
 * The advice that is being applied, by its table. It outlives the page, and is forgotten once its end has been shown.
 * @type {Map<string, Promise<HTMLElement>>}
 */
const applying = new Map();

/**
 * @param {Client} client
 * @param {Table} table
 */
async function mayAlter(client, { database }) {
  const grants = await client.rows(
    `SELECT 1 FROM system.grants
     WHERE (user_name = currentUser() OR role_name IN (SELECT role_name FROM system.enabled_roles)) AND access_type = 'ADMIN'
       AND ifNull(database = ${text(database)}, true)`,
  );
  return grants.length > 0;
}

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
 * @param {((advice: Advice) => void) | null} apply null without the right
 */
function adviceRow(advice, apply) {
  const { kind, reason, statement } = advice;
  return html(
    "article",
    { class: "advice" },
    badge(kind, kind === "warning" ? "busy" : kind === "good" ? "good" : "plain"),
    html("div", {}, html("p", {}, reason), statement && html("pre", { class: "statement" }, statement), losers(advice)),
    html("div", {}, statement && advice.rows_now > 0 && forecast(advice)),
    statement && (apply ? button("Apply…", "", () => apply(advice)) : html("small", { class: "muted" }, "Needs ADMIN")),
  );
}

/**
 * @param {Client} client
 * @param {Table} table
 */
export function advisorCard(client, table) {
  const id = name(table.database, table.name);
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
    const rows = client.rows(`ADVISE TABLE ${id}`);
    load(
      body,
      Promise.all([rows, mayAlter(client, table)]).then(([all, may]) =>
        all.map((advice) => adviceRow(advice, may ? apply : null)),
      ),
    );
  }

  /** @param {Advice} advice */
  async function rewrite({ statement }) {
    // Going to another page does not cancel it.
    for (const { sql } of statements(statement)) {
      await client.until(null).send(sql, { dialect: "clickhouse" });
    }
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
      applying.set(id, rewrite(advice).catch(failure));
      asking.focus();
      showApplying();
    }
  }

  function showApplying() {
    const work = applying.get(id);
    if (work) {
      fill(
        body,
        empty(
          "Applying…",
          "Merges shows its progress. It goes on while you visit the console’s other pages. Closing this tab cancels it.",
        ),
      );
      load(body, work);
      work.then(() => !client.signal.aborted && applying.get(id) === work && applying.delete(id));
    }
  }

  showApplying();
  return card("Advisor", [html("span", { class: "grow" }), asking], body);
}
