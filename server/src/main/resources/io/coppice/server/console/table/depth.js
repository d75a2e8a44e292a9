// The histogram of depths: how many parts a look-up of one value may have to open.
import { name, text } from "../sql/quoting.js";
import { html } from "../ui/dom.js";
import { counted, extent, short } from "../ui/figures.js";
import { empty, facts } from "../ui/panels.js";

/** @import { Table } from "../sql/catalog.js" */
/** @import { Client } from "../sql/client.js" */
/** @import { ColumnRow } from "./columns.js" */
/** @typedef {{ average_depth: number, average_overlaps: number, partition_depth_histogram: Record<string, number> }} Information */

const FEWEST_BUCKETS = 8;
const LAST_EXACT_BUCKET = 16;

/**
 * @param {Client} client
 * @param {Table} table
 * @param {ColumnRow} column
 */
export async function depthOf(client, table, column) {
  /** @type {{ json: string }[]} */
  const [{ json }] = await client.rows(
    `SELECT system$clustering_information(${text(table.name)}, ${text(name(column.name))}) AS json`,
    {
      database: table.database,
    },
  );
  /** @type {Information} */
  const information = JSON.parse(json);
  const buckets = Object.entries(information.partition_depth_histogram)
    .map(([depth, parts]) => ({ depth: Number(depth), parts }))
    .filter(({ depth }) => depth > 0)
    .sort((a, b) => a.depth - b.depth);
  const [, most] = extent(buckets.map(({ parts }) => parts));
  if (most === 0) {
    return empty("No parts", "Insert rows to see how they overlap.");
  }
  const bars = buckets
    .slice(0, Math.max(FEWEST_BUCKETS, 1 + buckets.findLastIndex(({ parts }) => parts > 0)))
    .map(({ depth, parts }) => {
      const label = depth > LAST_EXACT_BUCKET ? `≤${depth}` : String(depth);
      const meaning = `${counted(parts, "part")} of depth ${label}`;
      return html(
        "li",
        {
          title: meaning,
          "aria-label": meaning,
          "--share": parts / most,
          "--colour": depth === 1 ? "var(--answered)" : "var(--vain)",
        },
        html("b", {}, parts > 0 && short(parts)),
        html("i"),
        label,
      );
    });
  return html(
    "div",
    { class: "depth" },
    facts([
      ["Average depth", String(Number(information.average_depth.toFixed(2)))],
      ["Average overlaps", String(Number(information.average_overlaps.toFixed(2)))],
    ]),
    html("ol", { class: "histogram" }, bars),
    html(
      "p",
      { class: "muted" },
      "Parts by depth: the most ranges over any one value of a part. At 1, a look-up opens one part.",
    ),
  );
}
