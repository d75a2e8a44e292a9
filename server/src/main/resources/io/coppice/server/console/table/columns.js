// What each column costs on disk, and how it is encoded.
import { text } from "../sql/quoting.js";
import { html, refill } from "../ui/dom.js";
import { bytes, extent } from "../ui/figures.js";
import { card, choice, listing, meter } from "../ui/panels.js";

/** @import { Table } from "../sql/catalog.js" */
/** @import { Client } from "../sql/client.js" */

/**
 * @typedef {object} ColumnRow
 * @property {string} name
 * @property {string} type
 * @property {number} data_compressed_bytes
 * @property {number} data_uncompressed_bytes
 * @property {string[]} encodings
 */

/**
 * @param {Client} client
 * @param {Table} table
 * @returns {Promise<ColumnRow[]>}
 */
export async function columnsOf(client, { database, name }) {
  const ofTable = `WHERE database = ${text(database)} AND table = ${text(name)}`;
  /** @type {Omit<ColumnRow, "encodings">[]} */
  const columns = await client.rows(
    `SELECT name, type, data_compressed_bytes, data_uncompressed_bytes FROM system.columns ${ofTable} ORDER BY position`,
  );
  /** @type {{ column: string, encoding: string }[]} */
  const used = await client.rows(
    `SELECT DISTINCT column, encoding FROM system.parts_columns ${ofTable} AND encoding != ''`,
  );
  const byColumn = Map.groupBy(used, ({ column }) => column);
  return columns.map((column) => ({
    ...column,
    encodings: [...new Set(byColumn.get(column.name)?.flatMap(({ encoding }) => encoding.split(", ")))],
  }));
}

/** @param {ColumnRow[]} columns */
function sizes(columns) {
  const [, largest] = extent(columns.map((column) => column.data_compressed_bytes));
  const rows = columns.map(({ name, type, encodings, data_compressed_bytes: size, data_uncompressed_bytes: plain }) => [
    html("b", {}, name),
    html("code", { class: "muted" }, type),
    encodings.join(", "),
    bytes(size),
    meter(size / largest),
    size > 0 && `${Number((plain / size).toPrecision(2))}×`,
  ]);
  return listing(["Name", "Type", "Encoding", ">Size", "", ">Compression"], rows);
}

export function columnsCard() {
  const body = html("div");
  /** @type {ColumnRow[]} */
  let columns = [];
  let bySize = true;
  const draw = () =>
    refill(
      body,
      sizes(bySize ? columns.toSorted((a, b) => b.data_compressed_bytes - a.data_compressed_bytes) : columns),
    );
  const order = choice("Order", ["Largest first", "As defined"], (index) => {
    bySize = index === 0;
    draw();
  });
  return {
    element: card("Columns", [html("span", { class: "grow" }), order], body),
    /** @param {ColumnRow[]} latest */
    show(latest) {
      columns = latest;
      draw();
    },
  };
}
