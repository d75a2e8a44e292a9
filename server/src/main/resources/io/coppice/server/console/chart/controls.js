// A chart, under the choices of what its columns mean.
import { fill, html } from "../ui/dom.js";
import { chart } from "./chart.js";
import { guess, numbersOf } from "./series.js";

/** @import { Result } from "../sql/result.js" */
/** @import { Reading } from "./series.js" */

/**
 * @param {Result} result
 * @param {"Line" | "Bar"} kind
 * @param {Partial<Reading>} chosen what the user has set, which is kept up to date
 */
export function chartWithControls(result, kind, chosen) {
  const { names } = result;
  const reading = { ...guess(result), ...chosen };
  const area = html("div", {}, chart(result, kind, reading));

  /**
   * @template {keyof Reading} K
   * @param {string} label
   * @param {K} field
   * @param {[string, Reading[K]][]} options
   */
  function control(label, field, options) {
    const select = html(
      "select",
      { "aria-label": label },
      options.map(([title]) => html("option", {}, title)),
    );
    select.selectedIndex = options.findIndex(([, value]) => String(value) === String(reading[field]));
    select.addEventListener("change", () => {
      chosen[field] = reading[field] = options[select.selectedIndex][1];
      fill(area, chart(result, kind, reading));
    });
    return html("label", { class: "inline" }, label, select);
  }

  const splits = [[], ...(reading.splitBy.length > 1 ? [reading.splitBy] : []), ...names.map((_, column) => [column])];
  return html(
    "div",
    {},
    html(
      "div",
      { class: "controls muted" },
      control(
        "Axis",
        "along",
        names.map((name, column) => [name, column]),
      ),
      control(
        "Series by",
        "splitBy",
        splits.map((columns) => [columns.map((column) => names[column]).join(", ") || "nothing", columns]),
      ),
      control("Values", "drawn", [
        ["all numbers", null],
        ...numbersOf(result).map((column) => /** @type {[string, number]} */ ([names[column], column])),
      ]),
      kind === "Bar" &&
        control("Order", "isSorted", [
          ["by the axis", true],
          ["as the rows", false],
        ]),
    ),
    area,
  );
}
