// One row's versions, the latest first: what changed, when, and by whom.
import { html } from "../ui/dom.js";
import { cut } from "../ui/figures.js";
import { empty, stored } from "../ui/panels.js";
import { MOST_VERSIONS } from "./history.js";

/** @import { Commit, History, Version } from "./history.js" */
/** @import { Child } from "../ui/dom.js" */

const LONGEST_VALUE = 2000;

/**
 * @param {string} what
 * @param {string} time
 * @param {{ actor: string | null, reason: string | null } | undefined} who
 * @param {Child} details
 */
function event(what, time, who, details) {
  return html(
    "li",
    { "data-event": what },
    html(
      "header",
      {},
      html("strong", {}, what),
      who?.actor
        ? html("span", {}, "by ", html("b", {}, who.actor))
        : what !== "Copied" && html("span", { class: "muted" }, "author not named"),
      html("time", {}, `${time} UTC`),
    ),
    who?.reason && html("q", {}, who.reason),
    details,
  );
}

/**
 * @param {History} history
 * @param {Version} version
 * @param {Version} [before] the one that it replaced
 */
function changes({ columns }, version, before) {
  /** @param {string | null} value */
  const shown = (value) =>
    value === "" ? html("span", { class: "null" }, "empty") : stored(value && cut(value, LONGEST_VALUE));
  const changed = [...columns.keys()].filter((i) => before?.values[i] !== version.values[i]);
  if (changed.length === 0) {
    return html("p", { class: "muted" }, "No current column changed.");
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
          ? [html("del", {}, shown(before.values[i])), " → ", html("ins", {}, shown(version.values[i]))]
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
  const versions = await history.versionsOf(row);
  if (versions.length === 0) {
    return empty("No history", "It was erased, or is past its retention.");
  }
  const isCut = versions.length === MOST_VERSIONS;
  const commits = await history.commitsAt([...new Set(versions.flatMap(({ from, to }) => (to ? [from, to] : [from])))]);
  /** @type {(time: string, kind: string) => Commit | undefined} */
  const commit = (time, kind) => commits.find((each) => each.at === time && each.kind === kind);

  // Of a cut history, the oldest version serves only to compare the next with.
  const events = versions.slice(0, MOST_VERSIONS - 1).flatMap((version, i) => {
    const before = history.hasKey && versions[i + 1]?.to === version.from ? versions[i + 1] : undefined;
    const what = commit(version.from, "snapshot")
      ? "Copied"
      : before
        ? "Updated"
        : commit(version.from, "insert")
          ? "Inserted"
          : "Began";
    const began = event(what, version.from, version, changes(history, version, before));
    if (!version.to || (history.hasKey && versions[i - 1]?.from === version.to)) {
      return [began];
    }
    const removal = commit(version.to, "delete") ?? commit(version.to, "truncate");
    const end = !removal ? "Ended" : removal.kind === "delete" ? "Deleted" : "Truncated";
    return [event(end, version.to, removal ?? commit(version.to, "update"), null), began];
  });
  return html(
    "div",
    { class: "timeline" },
    !history.hasKey &&
      html("p", { class: "muted" }, "The table has no key, so this shows the rows with exactly these values."),
    html("ol", {}, events),
    isCut && html("p", { class: "muted" }, "Older versions are left out. FOR SYSTEM_TIME ALL gives them all."),
  );
}
