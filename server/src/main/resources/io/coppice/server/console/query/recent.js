// The user's latest queries, from the server's log.
import { statements } from "../sql/statements.js";
import { button, html } from "../ui/dom.js";
import { cut } from "../ui/figures.js";

/** @import { Client } from "../sql/client.js" */

const SHOWN = 12;
/** The log cuts longer texts. */
const LONGEST = 16_384;

/**
 * @param {Client} client
 * @returns {Promise<string[]>} the latest first
 */
export async function recentQueries(client) {
  /** @type {{ query: string }[]} */
  const logged = await client.rows(
    `SELECT query FROM system.query_log
     WHERE user = currentUser() AND exception_code = 0 AND written_rows = 0 AND parts_total > 0 AND length(query) <= ${LONGEST}
     GROUP BY query ORDER BY max(event_time_microseconds) DESC LIMIT ${4 * SHOWN}`,
  );
  const queries = logged.map(({ query }) => query);
  return queries.filter((query) => ["SELECT", "WITH", "EXPLAIN"].includes(statements(query)[0]?.verb)).slice(0, SHOWN);
}

/**
 * A query with a comment on a line of its own goes by that.
 * @param {string[]} queries
 * @param {(sql: string) => void} pick
 */
export function recentList(queries, pick) {
  const items = queries.map((query) => {
    const comment = /^\s*--\s*(.+)/m.exec(query)?.[1];
    const item = button(html(comment ? "span" : "code", {}, cut(comment ?? query, 200)), "item recent", () =>
      pick(query),
    );
    item.title = cut(query, 1000);
    return item;
  });
  return [
    html("h2", {}, "Recent queries"),
    ...(items.length > 0 ? items : [html("p", { class: "muted" }, "Your queries of tables will be listed here.")]),
  ];
}
