// A time range, which queries get as the parameters {from:DateTime} and {to:DateTime}.
import { text } from "../sql/quoting.js";
import { statements } from "../sql/statements.js";
import { html } from "../ui/dom.js";
import { field, form, select } from "../ui/forms.js";

/** @import { Client } from "../sql/client.js" */

const HOUR = 3600;
/** @type {[name: string, title: string, seconds: number][]} */
const SPANS = [
  ["1h", "The last hour", HOUR],
  ["24h", "The last 24 hours", 24 * HOUR],
  ["7d", "The last 7 days", 7 * 24 * HOUR],
  ["30d", "The last 30 days", 30 * 24 * HOUR],
  ["365d", "The last 365 days", 365 * 24 * HOUR],
];
const BETWEEN = "between";
const PARAMETER = /\{\s*(from|to)\s*:/;

/** @param {string} sql */
export const usesRange = (sql) =>
  PARAMETER.test(sql) &&
  statements(sql).some(({ words }) =>
    words.some((word, i) => word === "{" && /^\{(from|to):$/.test(words.slice(i, i + 3).join(""))),
  );

export class TimeRange {
  #span;
  #from;
  #to;
  #meaning = html("span", { class: "muted meaning" });

  /**
   * @param {string[]} names as `names` gave them, or none
   * @param {() => void} submit
   * @param {HTMLElement[]} more
   */
  constructor([span = "7d", from = "", to = ""], submit, ...more) {
    this.#span = select(
      [
        ...SPANS.map(([name, title]) => /** @type {[string, string]} */ ([name, title])),
        [BETWEEN, "Between two times"],
      ],
      span,
    );
    this.#from = html("input", { value: from, placeholder: "2026-01-11 00:00:00" });
    this.#to = html("input", { value: to, placeholder: "now" });
    const ends = [field("From", this.#from), field("To", this.#to)];
    const showEnds = () => ends.forEach((end) => (end.hidden = this.#span.value !== BETWEEN));
    showEnds();
    this.#span.addEventListener("change", showEnds);
    const implicit = html("button", { hidden: true });
    this.element = form(
      "fields time-range",
      submit,
      field("Time range", this.#span),
      ends,
      more,
      implicit,
      this.#meaning,
    );
    this.element.addEventListener("change", () => (this.#meaning.textContent = ""));
  }

  /** @param {() => void} listener is told when a span that needs no times is chosen */
  onSpan(listener) {
    this.#span.addEventListener("change", () => this.#span.value !== BETWEEN && listener());
  }

  /** Three names for an address. */
  get names() {
    return this.#span.value === BETWEEN ? [BETWEEN, this.#from.value, this.#to.value] : [this.#span.value, "", ""];
  }

  /**
   * Goes by the server's clock and time zone, as the queries do.
   * @param {Client} client
   * @param {Record<string, string>} settings
   * @returns {Promise<Record<string, string>>}
   */
  async parameters(client, settings = {}) {
    const [span, from, to] = this.names.map((name) => name.trim());
    const seconds = SPANS.find(([name]) => name === span)?.[2];
    if (!seconds && !from) {
      throw new Error("Give the time at which the range begins.");
    }
    const end = to ? `toDateTime(${text(to)})` : "now()";
    const start = seconds ? `now() - INTERVAL ${seconds} SECOND` : `toDateTime(${text(from)})`;
    /** @type {{ since: string, until: string, zone: string }[]} */
    const [{ since, until, zone }] = await client.rows(
      `SELECT toString(${start}) AS since, toString(${end}) AS until, timezone() AS zone`,
      settings,
    );
    if (since > until) {
      throw new Error(`The range begins at ${since}, which is after its end, ${until}.`);
    }
    this.#meaning.textContent = `${since} to ${until} ${zone}`;
    return { param_from: since, param_to: until };
  }
}
