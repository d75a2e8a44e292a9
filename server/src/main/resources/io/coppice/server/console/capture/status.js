// One capture's state and lag, and those of its tables.
import { fill, html } from "../ui/dom.js";
import { bytes, duration, whole } from "../ui/figures.js";
import { badge, card, empty, facts, failure, listing, meter } from "../ui/panels.js";

/** @typedef {{ state: string, lag_seconds: number | null, lag_bytes: number | null, last_error: string }} Health */
/** @typedef {Health & { name: string, source: string, last_commit_time: string | null, retained_wal_bytes: number | null }} CaptureRow */

/**
 * @typedef {object} TableFields
 * @property {string} capture
 * @property {string} name
 * @property {number} table_id
 * @property {string} follows
 * @property {string[]} key_columns
 * @property {number} rows_copied
 * @property {number} rows_to_copy
 * @property {string | null} history_since
 * @property {string[]} gaps
 */
/** @typedef {Health & TableFields} TableRow */

/** @type {Record<string, "good" | "busy" | "bad" | undefined>} */
const TONES = {
  streaming: "good",
  "setting up": "busy",
  copying: "busy",
  waiting: "busy",
  reconnecting: "busy",
  stalled: "bad",
  failed: "bad",
  stopped: "bad",
};

/** @param {Health} health */
const state = (health) => badge(health.state, TONES[health.state] ?? "plain");

/**
 * A table is followed only while its capture runs.
 * @param {TableRow} table
 * @param {CaptureRow} capture
 */
const stateWithin = (table, capture) =>
  state(
    ["streaming", "waiting", "copying"].includes(table.state) && !["streaming", "copying"].includes(capture.state)
      ? capture
      : table,
  );

/** @param {Health} health */
function lag({ lag_seconds: seconds, lag_bytes: size }) {
  if (seconds === null) {
    return "unknown";
  }
  return seconds === 0 && !size
    ? "caught up"
    : `${seconds === 0 ? "under 1 s" : duration(seconds)}, ${bytes(size ?? 0)}`;
}

/** @param {string | null} time */
export const toSecond = (time) => (time ? `${time.slice(0, 19)} UTC` : "none");

/** @param {TableRow} table */
function remarks(table) {
  if (table.state === "copying") {
    return [`${whole(table.rows_copied)} rows copied`, meter(table.rows_copied / table.rows_to_copy)];
  }
  return [table.last_error, ...table.gaps].filter(Boolean).map((remark) => html("p", {}, remark));
}

export class CaptureStatus {
  #summary = html("span", { class: "inline grow" });
  #figures = html("div");
  #tables = html("div", { class: "followed" });
  #link;
  /** @type {string | undefined} */
  #listed;
  /** @type {HTMLElement[][]} */
  #cells = [];

  /**
   * @param {string} name
   * @param {(table: string) => string} link
   */
  constructor(name, link) {
    this.#link = link;
    this.element = card(name, this.#summary, this.#figures, this.#tables);
  }

  /**
   * @param {CaptureRow} capture
   * @param {TableRow[]} tables
   * @param {TableRow} [chosen]
   */
  update(capture, tables, chosen) {
    fill(this.#summary, state(capture), html("code", { class: "muted" }, capture.source));
    fill(
      this.#figures,
      facts([
        ["Lag", lag(capture)],
        ["Last commit", toSecond(capture.last_commit_time)],
        ["WAL held on the source", capture.retained_wal_bytes === null ? "unknown" : bytes(capture.retained_wal_bytes)],
      ]),
      capture.last_error && failure(capture.last_error),
    );
    // The links stay while the figures change, so that the keyboard keeps its place.
    const listed = JSON.stringify([
      capture.state === "setting up",
      tables.map((table) => [table.name, table === chosen]),
    ]);
    if (listed !== this.#listed) {
      this.#listed = listed;
      this.#cells = tables.map(() => Array.from({ length: 5 }, () => html("div")));
      const rows = tables.map((table, i) => [
        html("a", { href: this.#link(table.name), "aria-current": table === chosen && "true" }, table.name),
        ...this.#cells[i],
      ]);
      fill(
        this.#tables,
        rows.length > 0
          ? listing(["Table", "State", "Lag", "Follows", "History since", ""], rows)
          : empty(
              capture.state === "setting up" ? "Setting up" : "The source has no tables to follow yet",
              capture.state === "setting up" && "Its slot is made once the source’s open transactions have ended.",
            ),
      );
    }
    tables.forEach((table, i) => {
      [stateWithin(table, capture), lag(table), table.follows, toSecond(table.history_since), remarks(table)].forEach(
        (content, cell) => fill(this.#cells[i][cell], content),
      );
    });
  }
}
