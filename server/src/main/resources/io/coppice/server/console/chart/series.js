// Reads a result as series: the first column goes along the axis, and each later number is one series.
// In a result of three columns whose second is text, each of that column's values is one.
import { familyOf, placeOf } from "../sql/types.js";

/** @import { Result } from "../sql/result.js" */

/**
 * @typedef {object} Plot
 * @property {string[]} labels of the points along the axis
 * @property {{ name: string, values: (string | null)[] }[]} series with a value for each point
 * @property {number} seriesLeftOut
 */

const MOST_SERIES = 8;

/**
 * @param {Result} result
 * @returns {Plot}
 */
function pivoted({ rows }) {
  const labels = [...new Set(rows.map((row) => row[0] ?? "NULL"))];
  const groups = [...Map.groupBy(rows, (row) => row[1] ?? "NULL")];
  const series = groups.slice(0, MOST_SERIES).map(([name, own]) => {
    const byLabel = new Map(own.map((row) => [row[0] ?? "NULL", row[2]]));
    return { name, values: labels.map((label) => byLabel.get(label) ?? null) };
  });
  return { labels, series, seriesLeftOut: groups.length - series.length };
}

/**
 * @param {Result} result
 * @returns {Plot}
 */
export function plotOf(result) {
  const { names, types, rows } = result;
  const families = types.map(familyOf);
  // Where a pair repeats, one of its values would be lost.
  if (
    families.slice(1).join() === "text,number" &&
    new Set(rows.map((row) => JSON.stringify(row.slice(0, 2)))).size === rows.length
  ) {
    return pivoted(result);
  }
  const numeric = [...names.keys()].filter((column) => column > 0 && families[column] === "number");
  return {
    labels: rows.map((row) => row[0] ?? "NULL"),
    series: numeric
      .slice(0, MOST_SERIES)
      .map((column) => ({ name: names[column], values: rows.map((row) => row[column]) })),
    seriesLeftOut: Math.max(0, numeric.length - MOST_SERIES),
  };
}

/** @param {string | null} value */
export const heightOf = (value) => placeOf(value, "number");
