// What the server has built for the table by itself, why, and what that has saved.
import { text } from "../sql/quoting.js";
import { fill, html } from "../ui/dom.js";
import { bytes, counted, short, sum } from "../ui/figures.js";
import { badge, card, empty, failure, listing, repeat } from "../ui/panels.js";

/** @import { Table } from "../sql/catalog.js" */
/** @import { Client } from "../sql/client.js" */

/**
 * @typedef {object} Decision
 * @property {string} kind
 * @property {string} expression
 * @property {string} status
 * @property {string} reason
 * @property {number} parts
 * @property {number} total_parts
 * @property {number} bytes
 * @property {number} budget_bytes
 * @property {number} uses
 * @property {number} rows_saved
 */

const POLL_MILLISECONDS = 3000;

/** @param {Decision} decision */
function state({ status, parts, total_parts: total }) {
  return status === "building"
    ? badge(`building, ${parts} of ${counted(total, "part")}`, "busy")
    : badge(status, status === "ready" ? "good" : "plain");
}

/** @param {Decision[]} decisions */
function view(decisions) {
  return listing(
    ["What", "Of", "State", "Why", ">Size", ">Uses", ">Rows saved"],
    decisions.map((decision) => [
      decision.kind,
      html("code", {}, decision.expression),
      state(decision),
      decision.reason,
      bytes(decision.bytes),
      short(decision.uses),
      short(decision.rows_saved),
    ]),
  );
}

/** @param {Decision[]} decisions */
function spending(decisions) {
  const used = sum(decisions, (decision) => decision.bytes);
  return decisions.length > 0 ? `${bytes(used)} of a budget of ${bytes(decisions[0].budget_bytes)}` : "";
}

/**
 * @param {Client} client
 * @param {Table} table
 */
export function tuningCard(client, table) {
  const body = html("div");
  const spent = html("span", { class: "muted" });
  repeat(POLL_MILLISECONDS, client.signal, async () => {
    try {
      /** @type {Decision[]} */
      const decisions = await client.rows(
        `SELECT kind, expression, status, reason, parts, total_parts, bytes, budget_bytes, uses, rows_saved
         FROM system.self_tuning WHERE database = ${text(table.database)} AND table = ${text(table.name)}
         ORDER BY rows_saved DESC, kind, expression`,
      );
      fill(spent, spending(decisions));
      fill(
        body,
        decisions.length > 0
          ? view(decisions)
          : empty("Nothing built", "The server builds an index once three queries have read in vain without it."),
      );
    } catch (error) {
      fill(body, failure(error));
    }
  });
  return card("Self-tuning", spent, body);
}
