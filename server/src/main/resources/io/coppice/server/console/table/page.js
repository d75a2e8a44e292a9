// One table: how its parts lie, what its columns cost, and what would read less.
import { tablesOf } from "../sql/catalog.js";
import { text } from "../sql/quoting.js";
import { fill, html } from "../ui/dom.js";
import { bytes, whole } from "../ui/figures.js";
import { card, empty, facts, load } from "../ui/panels.js";
import { tableList } from "../ui/table-list.js";
import { advisorCard } from "./advisor.js";
import { columnsCard, columnsOf } from "./columns.js";
import { depthOf } from "./depth.js";
import { mergesCard } from "./merges.js";
import { rangesOf } from "./ranges.js";
import { tuningCard } from "./tuning.js";

/** @import { Table } from "../sql/catalog.js" */
/** @import { Client } from "../sql/client.js" */
/** @import { ColumnRow } from "./columns.js" */

/**
 * @typedef {object} Details
 * @property {number} total_rows
 * @property {number} total_bytes
 * @property {number} parts
 * @property {string} partition_key
 * @property {string} sorting_key
 * @property {string} clustering_key
 * @property {string} create_table_query
 */

/**
 * @param {Client} client
 * @param {Table} table
 */
async function detailsOf(client, { database, name }) {
  /** @type {Details[]} */
  const [details] = await client.rows(
    `SELECT total_rows, total_bytes, parts, partition_key, sorting_key, clustering_key, create_table_query
     FROM system.tables WHERE database = ${text(database)} AND name = ${text(name)}`,
  );
  if (!details) {
    throw new Error("The table is gone.");
  }
  return details;
}

/** @param {Details} details */
function overview(details) {
  return facts([
    ["Rows", whole(details.total_rows)],
    ["Size", bytes(details.total_bytes)],
    ["Parts", whole(details.parts)],
    details.clustering_key
      ? ["Clustered by", details.clustering_key]
      : ["Ordered by", details.sorting_key || "arrival"],
    ["Partitioned by", details.partition_key || "nothing"],
  ]);
}

/** @param {Details} details */
const definition = (details) =>
  card("Definition", null, html("pre", { class: "plain wraps" }, details.create_table_query));

/**
 * @param {Client} client
 * @param {Table} table
 */
async function storedTable(client, table) {
  const [top, sizes, source, ranges, depth] = [html("div"), html("div"), html("div"), html("div"), html("div")];
  const columns = await columnsOf(client, table);
  const picker = html(
    "select",
    { "aria-label": "Column" },
    columns.map(({ name }) => html("option", {}, name)),
  );
  picker.selectedIndex = Math.max(
    0,
    columns.findIndex((column) => column.is_in_sorting_key),
  );

  function showColumn() {
    const column = columns[picker.selectedIndex];
    load(ranges, rangesOf(client, table, column));
    load(depth, depthOf(client, table, column));
  }

  /** @param {Promise<ColumnRow[]>} sized */
  function show(sized) {
    const details = detailsOf(client, table);
    load(top, details.then(overview));
    load(source, details.then(definition));
    load(sizes, sized.then(columnsCard));
    showColumn();
  }

  const refresh = () => show(columnsOf(client, table));
  picker.addEventListener("change", showColumn);
  show(Promise.resolve(columns));
  return [
    top,
    html(
      "div",
      { class: "split" },
      card("Ranges of the parts", html("label", { class: "inline grow" }, "over", picker), ranges),
      card("Depth", null, depth),
    ),
    tuningCard(client, table),
    advisorCard(client, table, refresh),
    html("div", { class: "split" }, sizes, mergesCard(client, table, refresh)),
    source,
  ];
}

/**
 * @param {Client} client
 * @param {string[]} names a database and a table, or none for the first
 */
export function tablePage(client, [database, name]) {
  const main = html("main", { tabindex: -1 });
  const aside = html("aside");

  async function content() {
    const tables = await tablesOf(client);
    const table =
      name === undefined ? tables[0] : tables.find((each) => each.database === database && each.name === name);
    fill(aside, html("nav", { "aria-label": "Tables" }, tableList(tables, table)));
    if (!table) {
      return name === undefined
        ? empty(
            "No tables yet",
            "Create one on the Query page, or import a file:",
            html("code", {}, "coppice import flights.parquet --path db"),
          )
        : empty("No such table", `${database}.${name} does not exist, or you may not see it.`);
    }
    const title = html(
      "h1",
      {},
      html("span", { class: "muted" }, `${table.database}.`),
      table.name,
      html("small", {}, table.engine),
    );
    return [
      title,
      ...(table.row_count === null ? [definition(await detailsOf(client, table))] : await storedTable(client, table)),
    ];
  }
  return [load(main, content()), aside];
}
