// One table: how its parts lie, what its columns cost, and what would read less.
import { coverageOf } from "../past/coverage.js";
import { tablesOf } from "../sql/catalog.js";
import { name as quoted, text } from "../sql/quoting.js";
import { statements } from "../sql/statements.js";
import { address } from "../ui/address.js";
import { fill, html } from "../ui/dom.js";
import { bytes, whole } from "../ui/figures.js";
import { card, empty, facts, load, outOfDate, repeat } from "../ui/panels.js";
import { followTables } from "../ui/table-list.js";
import { advisorCard } from "./advisor.js";
import { columnsCard, columnsOf } from "./columns.js";
import { depthOf } from "./depth.js";
import { freshness } from "./freshness.js";
import { mergesCard } from "./merges.js";
import { rangesOf } from "./ranges.js";
import { tuningCard } from "./tuning.js";

/** @import { Table } from "../sql/catalog.js" */
/** @import { Client } from "../sql/client.js" */
/** @import { ColumnRow } from "./columns.js" */

const POLL_MILLISECONDS = 1500;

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
 * The place of the first column that the table's key names, or else 0.
 * @param {ColumnRow[]} columns
 * @param {Details} details
 */
function firstOfKey(columns, details) {
  const words = statements(details.clustering_key || details.sorting_key)[0]?.words ?? [];
  const places = words.map((word, i) =>
    words[i + 1] === "(" ? -1 : columns.findIndex(({ name }) => word === name || word === quoted(name)),
  );
  return places.find((place) => place >= 0) ?? 0;
}

/**
 * @param {Client} client
 * @param {Table} table
 */
async function storedTable(client, table) {
  const [problem, top, source, ranges, depth] = Array.from({ length: 5 }, () => html("div"));
  const picker = html("select", { "aria-label": "Column" });
  const sizes = columnsCard();
  /** @type {ColumnRow[]} */
  let columns = [];
  let isPicked = false;
  let shown = "";

  function showColumn() {
    const column = columns[picker.selectedIndex];
    load(ranges, rangesOf(client, table, column));
    load(depth, depthOf(client, table, column));
  }

  async function update() {
    const details = await detailsOf(client, table);
    if (JSON.stringify(details) === shown) {
      return;
    }
    const picked = isPicked ? columns[picker.selectedIndex].name : null;
    const now = await columnsOf(client, table);
    if (JSON.stringify(now.map(({ name }) => name)) !== JSON.stringify(columns.map(({ name }) => name))) {
      fill(
        picker,
        now.map(({ name }) => html("option", {}, name)),
      );
    }
    columns = now;
    const place = columns.findIndex(({ name }) => name === picked);
    picker.selectedIndex = place < 0 ? firstOfKey(columns, details) : place;
    fill(top, overview(details));
    fill(source, definition(details));
    sizes.show(columns);
    // A picture that the keyboard is in is drawn again once it has left.
    if (!ranges.contains(document.activeElement)) {
      shown = JSON.stringify(details);
      showColumn();
    }
  }

  picker.addEventListener("change", () => {
    isPicked = true;
    showColumn();
  });
  await update();
  repeat(POLL_MILLISECONDS, client.signal, () =>
    update().then(
      () => fill(problem),
      (error) => fill(problem, outOfDate(error)),
    ),
  );
  return [
    problem,
    top,
    html(
      "div",
      { class: "split" },
      card("Ranges of the parts", html("label", { class: "inline grow" }, "over", picker), ranges),
      card("Depth", null, depth),
    ),
    tuningCard(client, table),
    advisorCard(client, table),
    html("div", { class: "split" }, sizes.element, mergesCard(client, table)),
    source,
  ];
}

/**
 * @param {Client} client
 * @param {string[]} names a database and a table, or none for the first
 */
export function tablePage(client, [database, name]) {
  const main = html("main", { tabindex: -1 });
  const list = html("nav", { "aria-label": "Tables" });

  async function content() {
    const tables = await tablesOf(client);
    const table =
      name === undefined ? tables[0] : tables.find((each) => each.database === database && each.name === name);
    followTables(list, client, table);
    if (!table) {
      return name === undefined
        ? empty("No tables yet", "Create one on the Query page, or drop a file here to import it.")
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
      html(
        "header",
        { class: "heading" },
        title,
        (await coverageOf(client, table.database, table.name)) &&
          html("a", { class: "end", href: address("past", table.database, table.name) }, "See its past"),
      ),
      table.engine === "MaterializedView" && freshness(client, table),
      ...(table.row_count === null ? [definition(await detailsOf(client, table))] : await storedTable(client, table)),
    ];
  }
  return [load(main, content()), html("aside", {}, list)];
}
