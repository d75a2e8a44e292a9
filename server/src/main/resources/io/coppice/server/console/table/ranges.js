// Each part as a bar from a column's least value to its greatest, and under them how many lie over each value.
import { apart } from "../chart/axes.js";
import { text } from "../sql/quoting.js";
import { fill, html, onWidth, svg } from "../ui/dom.js";
import { explore } from "../ui/explore.js";
import { counted, cut, extent } from "../ui/figures.js";
import { empty } from "../ui/panels.js";
import { axisOf } from "./axis.js";

/** @import { Table } from "../sql/catalog.js" */
/** @import { Client } from "../sql/client.js" */
/** @import { ColumnRow } from "./columns.js" */
/** @typedef {{ name: string, rows: number, min: string, max: string }} Range */

const SIDE = 42;
const BARS_HEIGHT = 216;
const PROFILE_HEIGHT = 46;
const LARGEST_ROW = 22;

/**
 * The number of bars over each place, as steps.
 * @param {{ from: number, to: number }[]} bars
 */
function depths(bars) {
  const edges = bars.flatMap(({ from, to }) => [
    { x: from, change: 1 },
    { x: to, change: -1 },
  ]);
  let depth = 0;
  return edges
    .sort((a, b) => a.x - b.x || b.change - a.change)
    .map(({ x, change }) => ({ x, depth: (depth += change) }));
}

/**
 * @param {Range[]} ranges
 * @param {ColumnRow} column
 * @param {number} width
 */
function draw(ranges, column, width) {
  const { x, ticks } = axisOf(
    ranges.flatMap(({ min, max }) => [min, max]),
    column.type,
    SIDE,
    width - SIDE,
  );
  const bars = ranges
    .map((range) => ({ ...range, from: x(range.min), to: x(range.max) }))
    .sort((a, b) => a.from - b.from || a.to - b.to);
  const row = Math.min(BARS_HEIGHT / bars.length, LARGEST_ROW);
  const thickness = Math.max(row * 0.7, 1.5);
  const floor = row * bars.length + 14 + PROFILE_HEIGHT;
  const steps = depths(bars);
  const [, deepest] = extent(steps.map(({ depth }) => depth));
  const profile = steps
    .map((step) => `H${step.x.toFixed(1)}V${floor - (step.depth / Math.max(deepest, 3)) * PROFILE_HEIGHT}`)
    .join("");

  let reach = -Infinity;
  const shapes = bars.map(({ from, to }, i) => {
    const overlaps = from <= reach || bars[i + 1]?.from <= to;
    reach = Math.max(reach, to);
    return svg("rect", {
      class: overlaps ? "range overlaps" : "range",
      x: from,
      y: i * row,
      width: Math.max(to - from, 3),
      height: thickness,
      rx: Math.min(3, thickness / 2),
    });
  });
  const cursor = svg("rect", { class: "cursor band", height: floor });
  const picture = svg(
    "svg",
    { width, height: floor + 24 },
    apart(ticks, width).flatMap(({ at, label }) => [
      svg("line", { class: "rule", x1: at, x2: at, y2: floor + 4 }),
      svg("text", { x: at, y: floor + 18, "text-anchor": "middle" }, label),
    ]),
    cursor,
    shapes,
    svg("path", { class: "profile", d: `M${steps[0].x} ${floor}${profile}Z` }),
    svg(
      "text",
      { x: SIDE - 8, y: floor + 4 - (deepest / Math.max(deepest, 3)) * PROFILE_HEIGHT, "text-anchor": "end" },
      String(deepest),
    ),
  );
  return explore(picture, `The ranges of ${column.name}`, {
    count: bars.length,
    at: (_, y) => (y < row * bars.length ? Math.floor(y / row) : -1),
    select(index) {
      const { name, rows, min, max, from, to } = bars[index];
      cursor.setAttribute("x", String(from));
      cursor.setAttribute("width", String(Math.max(to - from, 3)));
      const others = bars.filter((other) => other.from <= to && other.to >= from).length - 1;
      return {
        x: (from + to) / 2,
        y: index * row + thickness,
        content: [
          html("strong", {}, name),
          html("p", {}, `${cut(min, 100)} to ${cut(max, 100)}`),
          html(
            "small",
            {},
            `${counted(rows, "row")}. Overlaps ${others === 0 ? "no other part" : counted(others, "other part")}.`,
          ),
        ],
      };
    },
  });
}

/**
 * @param {Client} client
 * @param {Table} table
 * @param {ColumnRow} column
 */
export async function rangesOf(client, table, column) {
  /** @type {Range[]} */
  const ranges = await client.rows(
    `SELECT name, rows, min, max FROM system.parts_columns
     WHERE database = ${text(table.database)} AND table = ${text(table.name)} AND column = ${text(column.name)}
       AND min IS NOT NULL AND max IS NOT NULL`,
  );
  if (ranges.length === 0) {
    return empty(
      "No ranges",
      "No part has a least and a greatest value of this column. It is empty, all NULL, an array or a tuple.",
    );
  }
  const area = html("div", { class: "picture" });
  onWidth(area, (width) => fill(area, draw(ranges, column, width)));
  /** @type {(colour: string, label: string) => HTMLElement} */
  const key = (colour, label) => html("span", {}, html("i", { class: "swatch", "--colour": colour }), label);
  return html(
    "div",
    { class: "chart" },
    area,
    html(
      "div",
      { class: "legend muted" },
      key("var(--answered)", "Stands alone"),
      key("var(--vain)", "Overlaps another"),
      key("var(--profile)", "Parts over each value"),
    ),
  );
}
