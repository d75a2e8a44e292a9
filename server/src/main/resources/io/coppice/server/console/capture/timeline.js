// One row's versions, the latest first: what changed, when, and by whom.
import { html } from "../ui/dom.js";
import { cut } from "../ui/figures.js";
import { empty, stored } from "../ui/panels.js";
import { storyOf } from "./story.js";

/** @import { History, Version } from "./history.js" */
/** @import { Event } from "./story.js" */

const LONGEST_VALUE = 2000;
const CONTEXT = 40;

/**
 * @param {History} history
 * @param {Event} event
 */
function item(history, { what, at, who, gap, version, before }) {
  return html(
    "li",
    { "data-event": what },
    html(
      "header",
      {},
      html("strong", {}, what),
      who?.actor
        ? html("span", {}, "by ", html("b", {}, who.actor))
        : what !== "Copied" && !gap && html("span", { class: "muted" }, "author not named"),
      html("time", {}, `${at} UTC`),
    ),
    who?.reason && html("q", {}, who.reason),
    gap &&
      html(
        "p",
        { class: "muted" },
        `The capture missed the changes ${gap}, so the exact time and the author are not known.`,
      ),
    version && changes(history, version, before),
  );
}

/**
 * Of a long value, the part from just before where it first differs from another.
 * @param {string} value
 * @param {string} other
 */
function excerpt(value, other) {
  let same = 0;
  while (same < value.length && value[same] === other[same]) {
    same++;
  }
  const isLong = Math.max(value.length, other.length) > LONGEST_VALUE && same > CONTEXT;
  return cut(isLong ? `…${value.slice(same - CONTEXT)}` : value, LONGEST_VALUE);
}

/**
 * @param {History} history
 * @param {Version} version
 * @param {Version} [before] the one that it replaced
 */
function changes({ columns }, version, before) {
  /** @type {(value: string | null, other?: string | null) => Node | string} */
  const shown = (value, other) =>
    value === "" ? html("span", { class: "null" }, "empty") : stored(value && excerpt(value, other ?? ""));
  const changed = [...columns.keys()].filter((i) => before?.values[i] !== version.values[i]);
  if (changed.length === 0) {
    return html("p", { class: "muted" }, "The update left these columns as they were.");
  }
  return html(
    "dl",
    {},
    changed.flatMap((i) => [
      html("dt", {}, columns[i].name),
      html(
        "dd",
        {},
        before
          ? [
              html("del", {}, shown(before.values[i], version.values[i])),
              " → ",
              html("ins", {}, shown(version.values[i], before.values[i])),
            ]
          : shown(version.values[i]),
      ),
    ]),
  );
}

/**
 * @param {History} history
 * @param {Version} row
 */
export async function timeline(history, row) {
  const { events, isCut } = await storyOf(history, row);
  if (events.length === 0) {
    return empty("No history", "It was erased, or is past its retention.");
  }
  return html(
    "div",
    { class: "timeline", tabindex: 0 },
    !history.hasKey &&
      html("p", { class: "muted" }, "The table has no key, so the row is followed by its values, through the log."),
    html(
      "ol",
      {},
      events.map((event) => item(history, event)),
    ),
    isCut && html("p", { class: "muted" }, "More versions are left out. FOR SYSTEM_TIME ALL gives them all."),
  );
}
