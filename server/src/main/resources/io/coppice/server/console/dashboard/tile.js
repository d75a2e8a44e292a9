// One saved query on a dashboard.
import { chart } from "../chart/chart.js";
import { guess } from "../chart/series.js";
import { grid } from "../query/grid.js";
import { FORMAT, Result } from "../sql/result.js";
import { counted } from "../ui/figures.js";
import { html } from "../ui/dom.js";
import { empty } from "../ui/panels.js";
import { usesRange } from "./range.js";

/** @import { SavedQuery } from "../saved/items.js" */
/** @import { Client } from "../sql/client.js" */

const MOST_ROWS = 10_000;

/**
 * Runs it, and gives what it shows. The server runs nothing but a SELECT that names no other machine.
 * @param {Client} client
 * @param {SavedQuery} query
 * @param {Record<string, string>} range
 * @param {Record<string, string>} settings
 */
export async function tileContent(client, { sql, database, dialect, view, charts }, range, settings) {
  const result = new Result();
  result.mostRows = MOST_ROWS;
  const given = { database, dialect, default_format: FORMAT, ...(usesRange(sql) && range), ...settings };
  await result.read(await client.send(sql, { ...given, confined: "1" }));
  const remarks = [
    result.isCut && `Only the first ${counted(result.rows.length, "row")} are shown.`,
    !usesRange(sql) && "The time range does not apply to this query.",
  ].filter(Boolean);
  const reading = () => ({ ...guess(result), ...new Map(charts).get(JSON.stringify(result.names)) });
  return [
    result.plain
      ? html("pre", { class: "plain", tabindex: 0 }, result.plain)
      : result.rows.length === 0
        ? empty("No rows")
        : view === "Line" || view === "Bar"
          ? chart(result, view, reading())
          : grid(result).element,
    remarks.length > 0 && html("p", { class: "muted remark" }, remarks.join(" ")),
  ];
}
