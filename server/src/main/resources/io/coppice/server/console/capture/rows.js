// A followed table's rows to pick from, beside the timeline of the picked one.
import { address } from "../ui/address.js";
import { button, fill, html, refill } from "../ui/dom.js";
import { cut } from "../ui/figures.js";
import { badge, card, empty, failure, listing, load, stored } from "../ui/panels.js";
import { History, idOf } from "./history.js";
import { ending } from "./story.js";
import { timeline } from "./timeline.js";

/** @import { Client } from "../sql/client.js" */
/** @import { Version } from "./history.js" */
/** @import { TableRow } from "./status.js" */

const LONGEST_VALUE = 40;
/** A search that follows the changes rests this many times as long as it ran. */
const REST = 5;

/**
 * @param {History} history
 * @param {Version[]} rows
 * @returns {Promise<(string | null)[]>} what became of each row that is no longer current
 */
async function fates(history, rows) {
  const times = rows.flatMap(({ to }) => to ?? []);
  const commits = times.length > 0 ? await history.commitsAt([...new Set(times)]) : [];
  const found = [];
  for (const { key, to } of rows) {
    const mayHaveMoved = to && commits.some(({ at, kind }) => at === to && kind === "update");
    const hasMoved = mayHaveMoved && (await history.otherKey(key, to, "old_row"));
    found.push(
      hasMoved
        ? history.hasKey
          ? "key changed"
          : "updated since"
        : to && ending(history, to, commits).what.toLowerCase(),
    );
  }
  return found;
}

export class Rows {
  #open;
  #column = html("select", { "aria-label": "Column" });
  #found = html("div", { class: "pickable" });
  #story = html("div", { "aria-live": "polite" });
  #search = { column: 0, value: "" };
  /** @type {Version | null} */
  #picked = null;
  #listed = "";
  #turn = 0;
  #position = "";
  #restsUntil = 0;

  /**
   * @param {Client} client
   * @param {TableRow} table
   */
  constructor(client, table) {
    // The source may change its columns at any time.
    this.#open = () => History.of(client, table);
    const value = html("input", { type: "search", "aria-label": "Value", placeholder: "is this value, or NULL" });
    const search = html("form", { class: "inline end" }, this.#column, value, html("button", {}, "Find"));
    search.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#search = { column: this.#column.selectedIndex, value: value.value };
      this.#pick(null);
      this.#found.ariaBusy = "true";
      this.#find();
    });
    this.#pick(null);
    this.element = html(
      "div",
      { class: "split even" },
      card(`Latest rows of ${table.name}`, search, this.#found),
      card(
        "Timeline",
        html("a", { class: "end", href: address("past", table.capture, table.name) }, "The whole table at any time"),
        this.#story,
      ),
    );
  }

  /** @param {string} position changes whenever the rows may have */
  follow(position) {
    if (position !== this.#position && Date.now() >= this.#restsUntil) {
      this.#position = position;
      this.#find();
    }
  }

  /** @param {Version | null} row */
  #pick(row) {
    this.#picked = row;
    load(
      this.#story,
      row
        ? this.#open().then((history) => timeline(history, row))
        : Promise.resolve(empty("Pick a row", "Its timeline shows each version: what changed, when, and by whom.")),
    );
  }

  /** @param {History} history */
  #offerColumns({ columns, key }) {
    const names = columns.map(({ name }) => name);
    const offered = [...this.#column.options].map(({ value }) => value);
    if (idOf(names) !== idOf(offered)) {
      // A renamed column keeps its place.
      /** @param {number} was */
      const place = (was) =>
        names.includes(offered[was]) ? names.indexOf(offered[was]) : Math.min(was, names.length - 1);
      const chosen = offered.length > 0 ? place(this.#column.selectedIndex) : columns.indexOf(key[0]);
      this.#search.column = offered.length > 0 ? place(this.#search.column) : chosen;
      fill(
        this.#column,
        names.map((name) => html("option", { value: name }, name)),
      );
      this.#column.selectedIndex = chosen;
    }
  }

  async #find() {
    const [turn, began] = [++this.#turn, Date.now()];
    this.#restsUntil = Infinity;
    try {
      const history = await this.#open();
      this.#offerColumns(history);
      const { column, value } = this.#search;
      const rows = await history.rows(history.columns[column], value);
      const ends = await fates(history, rows);
      const listed = JSON.stringify([history.columns, value, rows, ends]);
      if (turn === this.#turn && (listed !== this.#listed || this.#found.ariaBusy)) {
        this.#listed = listed;
        refill(this.#found, this.#list(history, rows, ends));
        if (this.#picked) {
          this.#pick(this.#picked);
        }
      }
    } catch (error) {
      if (turn === this.#turn) {
        this.#listed = "";
        fill(this.#found, failure(error));
      }
    }
    if (turn === this.#turn) {
      this.#found.ariaBusy = null;
      this.#restsUntil = Date.now() + REST * (Date.now() - began);
    }
  }

  /**
   * @param {History} history
   * @param {Awaited<ReturnType<History["rows"]>>} rows
   * @param {(string | null)[]} ends
   */
  #list(history, rows, ends) {
    if (rows.length === 0) {
      return empty(
        "No rows",
        this.#search.value
          ? "No row has that value, or had it in the history that is kept."
          : "Rows appear here as the source inserts them.",
      );
    }
    const picks = rows.map((row) => {
      const pick = button("Timeline", "quiet pick", () => {
        picks.forEach((each) => (each.ariaPressed = String(each === pick)));
        this.#pick(row);
        this.#story.scrollIntoView({ block: "nearest" });
      });
      pick.dataset.id = idOf(row.key);
      pick.ariaPressed = String(this.#picked !== null && idOf(this.#picked.key) === idOf(row.key));
      return pick;
    });
    return listing(
      ["", "Row", ...history.columns.map(({ name }) => ` ${name}`)],
      rows.map((row, i) => [
        picks[i],
        [
          badge(ends[i] ?? "alive", !ends[i] ? "good" : /^(deleted|truncated)/.test(ends[i]) ? "bad" : "plain"),
          row.matchedEarlier && html("small", { class: "muted" }, " had it before"),
        ],
        ...row.values.map((each) => stored(each && cut(each, LONGEST_VALUE))),
      ]),
    );
  }
}
