// Reads a result as series. The first column goes along the axis. Columns that tell apart the rows of one point
// split the series, and the other numbers are drawn.
import { familyOf, placeOf } from "../sql/types.js";

/** @import { Result } from "../sql/result.js" */

/**
 * @typedef {object} Reading what the columns mean, by their positions
 * @property {number} along
 * @property {number[]} splitBy
 * @property {number | null} drawn null for all other numbers
 * @property {boolean} isSorted whether the points go by their value on the axis, and not as the rows came
 */

/**
 * @typedef {object} Plot
 * @property {string[]} labels of the points along the axis
 * @property {{ name: string, values: (string | null)[] }[]} series with a value for each point
 * @property {number} seriesLeftOut
 * @property {boolean} repeats whether a series has several rows for one label
 */

const MOST_SERIES = 8;
const MOST_SPLITS = 3;

/** @param {string | null} value */
export const heightOf = (value) => placeOf(value, "number");

/**
 * @param {(string | null)[]} row
 * @param {number[]} columns
 */
const keyOf = (row, columns) => JSON.stringify(columns.map((column) => row[column]));

/** @param {Result} result */
export const numbersOf = ({ types }) => [...types.keys()].filter((column) => familyOf(types[column]) === "number");

/**
 * The most likely meaning of a result's columns.
 * @param {Result} result
 * @returns {Reading}
 */
export function guess(result) {
  const { types, rows } = result;
  const numbers = numbersOf(result);
  /** @param {number[]} columns */
  const distinct = (columns) => new Set(rows.map((row) => keyOf(row, columns))).size;
  /** @type {number[]} */
  const splitBy = [];
  for (let next = 1; next <= MOST_SPLITS && next < (numbers.at(-1) ?? 0); next++) {
    // Text names a series. A whole number does so only where the rows need it, and its values recur.
    const isNeeded = () => distinct([0, ...splitBy]) < rows.length;
    const names = numbers.includes(next)
      ? /Int\d/.test(types[next]) && isNeeded() && distinct([next]) < rows.length
      : isNeeded() || distinct([next]) <= Math.min(MOST_SERIES, rows.length - 1);
    if (!names) {
      break;
    }
    splitBy.push(next);
  }
  /** @param {number} column */
  const ranks = (column) =>
    [1, -1].some((sign) =>
      rows.every((row, i) => i === 0 || sign * (heightOf(row[column]) - heightOf(rows[i - 1][column])) >= 0),
    ) && distinct([column]) > 1;
  // Rows that the query ranked by a figure keep that order.
  const isRanked = numbers.some((column) => column > splitBy.length && ranks(column));
  return { along: 0, splitBy, drawn: null, isSorted: familyOf(types[0]) !== "text" && !isRanked };
}

/**
 * @param {Result} result
 * @param {Reading} reading
 * @returns {Plot}
 */
export function plotOf(result, { along, splitBy, drawn, isSorted }) {
  const { names, types, rows } = result;
  const figures =
    drawn === null ? numbersOf(result).filter((each) => each !== along && !splitBy.includes(each)) : [drawn];
  // A label that a series has twice gets a second point, so that no row is lost.
  /** @type {Map<string, number>} */
  const seen = new Map();
  const placed = rows.map((row) => {
    const key = keyOf(row, [along, ...splitBy]);
    const turn = seen.get(key) ?? 0;
    seen.set(key, turn + 1);
    return { row, point: `${turn} ${keyOf(row, [along])}` };
  });
  const points = [...new Map(placed.map(({ row, point }) => [point, row[along] ?? "NULL"]))];
  if (isSorted) {
    const family = familyOf(types[along]);
    /** @param {string} label */
    const place = (label) => (Number.isNaN(placeOf(label, family)) ? Infinity : placeOf(label, family));
    points.sort(([, a], [, b]) => (family === "text" ? a.localeCompare(b) : place(a) - place(b)));
  }
  const all = [...Map.groupBy(placed, ({ row }) => keyOf(row, splitBy)).values()].flatMap((own) =>
    figures.map((figure) => ({ own, figure })),
  );
  const series = all.slice(0, MOST_SERIES).map(({ own, figure }) => {
    const byPoint = new Map(own.map(({ row, point }) => [point, row[figure]]));
    const group = splitBy.map(
      (column) => `${familyOf(types[column]) === "number" ? `${names[column]} ` : ""}${own[0].row[column] ?? "NULL"}`,
    );
    return {
      name: (group.length > 0 && figures.length === 1 ? group : [...group, names[figure]]).join(" · "),
      values: points.map(([point]) => byPoint.get(point) ?? null),
    };
  });
  return {
    labels: points.map(([, label]) => label),
    series,
    seriesLeftOut: all.length - series.length,
    repeats: seen.size < rows.length,
  };
}
