// The list of tables at the side of a page, by database.
import { tablesOf } from "../sql/catalog.js";
import { address } from "./address.js";
import { html, refill } from "./dom.js";
import { short } from "./figures.js";
import { failure, repeat } from "./panels.js";

/** @import { Table } from "../sql/catalog.js" */
/** @import { Client } from "../sql/client.js" */

const POLL_MILLISECONDS = 3000;

/**
 * @param {Table[]} tables
 * @param {Table} [current]
 */
function tableList(tables, current) {
  if (tables.length === 0) {
    return [html("h2", {}, "Tables"), html("p", { class: "muted" }, "None yet, or none that you may see.")];
  }
  return [...Map.groupBy(tables, (table) => table.database)].flatMap(([database, own]) => [
    html("h2", {}, "Tables in ", html("span", {}, database)),
    ...own.map((table) =>
      html(
        "a",
        {
          class: "item",
          href: address("tables", database, table.name),
          title: table.name,
          "aria-current": table.database === current?.database && table.name === current.name && "page",
        },
        html("span", {}, table.name),
        html(
          "small",
          {},
          table.row_count === null
            ? table.engine.replace("MaterializedView", "View").toLowerCase()
            : short(table.row_count),
        ),
      ),
    ),
  ]);
}

/**
 * Keeps the list up to date, until the client's signal.
 * @param {Element} place
 * @param {Client} client
 * @param {Table} [current]
 */
export function followTables(place, client, current) {
  let listed = "";
  repeat(POLL_MILLISECONDS, client.signal, async () => {
    try {
      const tables = await tablesOf(client);
      if (JSON.stringify(tables) !== listed) {
        listed = JSON.stringify(tables);
        refill(place, tableList(tables, current));
      }
    } catch (error) {
      listed = "";
      if (!client.signal.aborted) {
        refill(place, html("p", { class: "muted" }, `The tables cannot be listed. ${failure(error).textContent}`));
      }
    }
  });
}
