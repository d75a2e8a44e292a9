// A time within a table's history: a field, and a slider that shows the history's start and its gaps.
import { fill, html } from "../ui/dom.js";

/** @import { Coverage } from "./coverage.js" */

const STEPS = 200;
const TIME = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(:\d\d)?(\.\d{1,6})?)?(?: ?(?:UTC|Z|\+00(?::?00)?))?$/;

/** @param {string} time */
const millisecondsOf = (time) => Date.parse(`${time.replace(" ", "T").slice(0, 23)}Z`);

/**
 * With all six digits, so that times compare as text.
 * @param {string} typed
 */
function inFull(typed) {
  const [, day, minute = "00:00", second = ":00", fraction = "."] = TIME.exec(typed) ?? [];
  return day && `${day} ${minute}${second}${fraction.padEnd(7, "0")}`;
}

export class TimeControl {
  #coverage;
  #field;
  #slider;
  #label = html("span");
  #remark = html("p", { class: "caution", "aria-live": "polite" });

  /**
   * @param {string} label
   * @param {Coverage} coverage
   * @param {string} time empty for now
   * @param {() => void} onChange
   */
  constructor(label, coverage, time, onChange) {
    this.#coverage = coverage;
    this.#field = html("input", { value: time, placeholder: "now", class: "time" });
    this.#slider = html("input", { type: "range", min: 0, max: STEPS });
    const gaps = coverage.gaps.map(({ from, to }) =>
      html("span", { "--from": this.#shareOf(from), "--to": to ? this.#shareOf(to) : 1 }),
    );
    this.element = html(
      "div",
      { class: "moment" },
      html("label", { class: "field" }, this.#label, this.#field),
      html("div", { class: "track" }, this.#slider, html("div", { "aria-hidden": "true" }, gaps)),
      this.#remark,
    );
    this.#slider.addEventListener("input", () => {
      this.#field.value = this.#timeAt(this.#slider.valueAsNumber);
      this.#explain();
    });
    this.#field.addEventListener("input", () => this.#place());
    this.element.addEventListener("change", () => {
      this.#explain();
      onChange();
    });
    this.rename(label);
    this.#place();
    this.#explain();
  }

  /** @param {string} label */
  rename(label) {
    this.#label.textContent = `${label} (UTC)`;
    this.#slider.ariaLabel = `${label}, within the history`;
  }

  /** As typed. */
  get text() {
    return this.#field.value.trim();
  }

  /** For SQL, or empty for now. */
  get time() {
    return this.text && `${inFull(this.text)}+00:00`;
  }

  /** Why the rows of this time are not known, or nothing. */
  get obstacle() {
    const { since, gaps } = this.#coverage;
    const time = inFull(this.text);
    if (!this.text) {
      return "";
    } else if (!time || Number.isNaN(millisecondsOf(time))) {
      return "Write a time in UTC, as in 2026-01-11 18:00:00.";
    } else if (time < inFull(since)) {
      return `The history begins later, at ${since} UTC.`;
    }
    const gap = gaps.find(({ from, to }) => inFull(from) < time && (!to || time < inFull(to)));
    return gap ? `The rows are not known in the gap ${gap.text}.` : "";
  }

  /** @param {string} time */
  #shareOf(time) {
    const [start, end] = [this.#coverage.since, this.#coverage.until].map(millisecondsOf);
    return Math.min(Math.max((millisecondsOf(time) - start) / (end - start), 0), 1) || 0;
  }

  /** @param {number} step */
  #timeAt(step) {
    const { since, until } = this.#coverage;
    if (step === 0 || step === STEPS) {
      return step === 0 ? since : "";
    }
    const at = millisecondsOf(since) + ((millisecondsOf(until) - millisecondsOf(since)) * step) / STEPS;
    const time = new Date(at).toISOString().slice(0, 23).replace("T", " ");
    return time < since ? since : time;
  }

  #place() {
    const time = inFull(this.text);
    this.#slider.valueAsNumber = time ? Math.round(STEPS * this.#shareOf(time)) : STEPS;
  }

  #explain() {
    this.#slider.ariaValueText = this.text || "now";
    fill(this.#remark, this.obstacle);
  }
}
