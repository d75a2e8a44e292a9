// A followed table's rows to pick from, beside the timeline of the picked one.
import { button, fill, html } from "../ui/dom.js";
import { cut } from "../ui/figures.js";
import { badge, card, empty, listing, load, stored } from "../ui/panels.js";
import { timeline } from "./timeline.js";

/** @import { History } from "./history.js" */

const MOST_ROWS = 50;
const LONGEST_VALUE = 40;

/** @param {History} history */
export function rowsCard(history) {
  const column = html(
    "select",
    { "aria-label": "Column" },
    history.columns.map(({ name }) => html("option", {}, name)),
  );
  column.selectedIndex = history.columns.indexOf(history.key[0]);
  const value = html("input", { type: "search", "aria-label": "Value", placeholder: "is this value" });
  const search = html("form", { class: "inline end" }, column, value, html("button", {}, "Find"));
  const found = html("div", { class: "pickable" });
  const story = html("div", { "aria-live": "polite" });

  async function find() {
    fill(story, empty("Pick a row", "Its timeline shows each version: what changed, when, and by whom."));
    const rows = (await history.rows(history.columns[column.selectedIndex], value.value)).slice(0, MOST_ROWS);
    if (rows.length === 0) {
      return empty(
        "No rows",
        value.value ? "No row has that value, or ever had it." : "Rows appear here as the source inserts them.",
      );
    }
    const picks = rows.map((row) => {
      const pick = button("Timeline", "quiet pick", () => {
        picks.forEach((each) => (each.ariaPressed = String(each === pick)));
        load(story, timeline(history, row));
      });
      pick.ariaPressed = "false";
      return pick;
    });
    return listing(
      ["", ...history.columns.map(({ name }) => ` ${name}`), ""],
      rows.map((row, i) => [
        picks[i],
        ...row.values.map((each) => stored(each && cut(each, LONGEST_VALUE))),
        row.to && badge("ended", "plain"),
      ]),
    );
  }

  search.addEventListener("submit", (event) => {
    event.preventDefault();
    load(found, find());
  });
  load(found, find());
  return html(
    "div",
    { class: "split even" },
    card(`Latest rows of ${history.table.name}`, search, found),
    card("Timeline", null, story),
  );
}
