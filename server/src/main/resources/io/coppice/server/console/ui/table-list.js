// The list of tables at the side of a page, by database.
import { address } from "./address.js";
import { html } from "./dom.js";
import { short } from "./figures.js";

/** @import { Table } from "../sql/catalog.js" */

/**
 * @param {Table[]} tables
 * @param {Table} [current]
 */
export function tableList(tables, current) {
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
          "aria-current": table === current && "page",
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
