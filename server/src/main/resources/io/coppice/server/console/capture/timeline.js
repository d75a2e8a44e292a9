// One row's versions, the latest first: what changed, when, and by whom.
import { transactionLink, valuesOf } from "../past/differences.js";
import { html } from "../ui/dom.js";
import { empty } from "../ui/panels.js";
import { storyOf } from "./story.js";

/** @import { History, Version } from "./history.js" */
/** @import { Event } from "./story.js" */

/**
 * @param {History} history
 * @param {Event} event
 */
function item(history, { what, at, xid, who, gap, version, before }) {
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
    version &&
      valuesOf(
        before ? "update" : "insert",
        history.columns.map(({ name }, i) => ({ name, before: before?.values[i] ?? null, after: version.values[i] })),
      ),
    xid && transactionLink(history.table.capture, xid, `${at}+00`),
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
