// A result as a table. Only the rows in view are in the document.
import { familyOf } from "../sql/types.js";
import { fill, html } from "../ui/dom.js";
import { cut } from "../ui/figures.js";
import { stored } from "../ui/panels.js";

/** @import { Result } from "../sql/result.js" */

const ROW_PIXELS = 27;
const ROWS_DRAWN = 60;
const ROWS_ABOVE = 15;
const LONGEST_VALUE = 2000;

/**
 * @param {Result} result
 * @returns {{ element: HTMLElement, draw: () => void }} call `draw` when rows have arrived
 */
export function grid({ names, types, rows }) {
  const looks = types.map((type) => (familyOf(type) === "number" ? "number" : undefined));
  const sample = rows.slice(0, 200).concat(rows.slice(-200));
  const heads = names.map((name, i) => {
    const longest = Math.max(name.length, Math.min(types[i].length, 24), ...sample.map((row) => row[i]?.length ?? 0));
    const characters = names.length === 1 ? longest + 2 : Math.min(longest + 2, 60);
    return html(
      "th",
      { class: looks[i], "--characters": Math.min(characters, LONGEST_VALUE), title: types[i] },
      name,
      html("small", {}, types[i]),
    );
  });
  const body = html("tbody");
  const table = html(
    "table",
    {},
    html("thead", {}, html("tr", {}, html("th", { class: "place", "aria-label": "Row" }), heads, html("td"))),
    body,
  );
  const element = html(
    "div",
    { class: "grid", tabindex: 0, role: "group", "aria-label": "Rows", "--row": `${ROW_PIXELS}px` },
    table,
  );

  /** @param {number} count */
  const spacer = (count) => count > 0 && html("tr", { class: "spacer", "aria-hidden": "true", "--rows": count });

  /**
   * @param {string | null} value
   * @param {number} column
   */
  function cell(value, column) {
    const shown = value && cut(value, LONGEST_VALUE);
    // All rows have one height, so a line break shows as a sign.
    return html(
      "td",
      { class: looks[column], title: shown && shown.length > 20 ? shown : undefined },
      stored(shown && shown.replace(/\r?\n|\r/g, "↵")),
    );
  }

  function draw() {
    const first = Math.max(0, Math.floor(element.scrollTop / ROW_PIXELS) - ROWS_ABOVE);
    const shown = rows.slice(first, first + ROWS_DRAWN);
    table.ariaRowCount = String(rows.length + 1);
    fill(
      body,
      spacer(first),
      shown.map((row, i) =>
        html(
          "tr",
          { "aria-rowindex": first + i + 2 },
          html("th", { class: "place" }, String(first + i + 1)),
          row.map(cell),
          html("td"),
        ),
      ),
      spacer(rows.length - first - shown.length),
    );
  }
  element.addEventListener("scroll", draw);
  draw();
  return { element, draw };
}
