// The card with a run's rows, as a table or a chart.
import { chartWithControls } from "../chart/controls.js";
import { numbersOf } from "../chart/series.js";
import { button, fill, html } from "../ui/dom.js";
import { counted } from "../ui/figures.js";
import { card, choice, empty } from "../ui/panels.js";
import { DOWNLOADS } from "./download.js";
import { grid } from "./grid.js";

/** @import { Reading } from "../chart/series.js" */
/** @import { Result } from "../sql/result.js" */

const VIEWS = /** @type {const} */ (["Table", "Line", "Bar"]);

/** @typedef {(typeof VIEWS)[number]} View */

/**
 * @typedef {object} Choices what holds from one run to the next
 * @property {View} view
 * @property {Map<string, Partial<Reading>>} charts by the names of a result's columns
 */

export class ResultView {
  #result;
  #body = html("div");
  #count = html("span", { class: "muted grow" });
  /** @type {View} */
  #view;
  /** @type {Partial<Reading>} */
  #chosen;
  /** @type {ReturnType<typeof grid> | undefined} */
  #grid;

  /**
   * @param {string} title
   * @param {Result} result
   * @param {Choices} choices
   * @param {(kind: (typeof DOWNLOADS)[number]) => void} save
   */
  constructor(title, result, choices, save) {
    const columns = JSON.stringify(result.names);
    this.#chosen = choices.charts.get(columns) ?? {};
    choices.charts.set(columns, this.#chosen);
    this.#view = result.names.length > 1 && numbersOf(result).length > 0 ? choices.view : "Table";
    this.#result = result;
    const tools = [
      this.#count,
      choice(
        "View",
        [...VIEWS],
        (index) => {
          this.#view = choices.view = VIEWS[index];
          this.#grid = undefined;
          this.draw();
        },
        VIEWS.indexOf(this.#view),
      ),
      html(
        "div",
        { class: "downloads", role: "group", "aria-label": "Download" },
        "Download",
        DOWNLOADS.map((kind) => button(kind.label, "quiet", () => save(kind))),
      ),
    ];
    this.element = card(title, result.plain ? null : tools, this.#body);
  }

  draw() {
    const result = this.#result;
    const rows = counted(result.rows.length, "row");
    this.#count.textContent = result.isCut ? `The first ${rows}. A download has them all.` : rows;
    if (result.plain) {
      fill(
        this.#body,
        html(
          "pre",
          { class: "plain", tabindex: 0 },
          result.plain,
          result.isCut && "\n… and more, which the console does not show.",
        ),
      );
    } else if (result.rows.length === 0) {
      fill(this.#body, empty("No rows", `The result has the columns ${result.names.join(", ")}.`));
    } else if (this.#view !== "Table") {
      fill(this.#body, chartWithControls(result, this.#view, this.#chosen));
    } else if (this.#grid) {
      this.#grid.draw();
    } else {
      this.#grid = grid(result);
      fill(this.#body, this.#grid.element);
    }
  }
}
