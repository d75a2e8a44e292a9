// Rows that changed, each with the values that differ.
import { address } from "../ui/address.js";
import { html } from "../ui/dom.js";
import { cut } from "../ui/figures.js";
import { badge, listing, stored } from "../ui/panels.js";

/** @import { Result } from "../sql/result.js" */
/** @typedef {{ name: string, before: string | null, after: string | null }} Pair */

const LONGEST_VALUE = 2000;
const CONTEXT = 40;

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

/** @type {(value: string | null, other?: string | null) => Node | string} */
const shown = (value, other) =>
  value === "" ? html("span", { class: "null" }, "empty") : stored(value && excerpt(value, other ?? ""));

/**
 * @param {string} kind `update` shows the columns that differ, `delete` the old row, and any other the new row
 * @param {Pair[]} pairs
 */
export function valuesOf(kind, pairs) {
  const listed = pairs.filter(({ before, after }) => kind !== "update" || before !== after);
  if (listed.length === 0) {
    return html("p", { class: "muted" }, "The update left these columns as they were.");
  }
  return html(
    "dl",
    { class: "values" },
    listed.flatMap(({ name, before, after }) => [
      html("dt", {}, name),
      html(
        "dd",
        {},
        kind === "update"
          ? [html("del", {}, shown(before, after)), " → ", html("ins", {}, shown(after, before))]
          : shown(kind === "delete" ? before : after),
      ),
    ]),
  );
}

/** @param {string} kind */
export const kindBadge = (kind) => badge(kind, kind === "insert" ? "good" : kind === "update" ? "plain" : "bad");

/**
 * @param {string} capture
 * @param {string} xid
 * @param {string} time of its commit, with an offset
 */
export const transactionLink = (capture, xid, time) =>
  html("a", { href: address("transaction", capture, xid, time) }, `Transaction ${xid}`);

/**
 * @param {Result} result of `changes()`, whose own columns get underscores where the key has their names
 * @param {string | null} capture
 */
export function differences({ names, rows }, capture) {
  const change = names.findLastIndex((name) => /^_*changed_columns$/.test(name)) - 1;
  /** @param {string} wanted */
  const placeOf = (wanted) => names.findIndex((name, i) => i > change && name.replace(/^_+/, "") === wanted);
  const columns = names.slice(change + 2).flatMap((name) => /^_*old_(.*)$/s.exec(name)?.[1] ?? []);
  const [at, xid, actor, reason] = ["changed_at", "xid", "actor", "reason"].map(placeOf);
  const places = columns.map((name) => ({ name, old: placeOf(`old_${name}`), now: placeOf(`new_${name}`) }));
  return listing(
    [...names.slice(0, change).map((name) => ` ${name}`), "Change", "Values", "Last changed"],
    rows.map((row) => [
      ...row.slice(0, change).map((value) => shown(value)),
      kindBadge(row[change] ?? ""),
      valuesOf(
        row[change] ?? "",
        places.map(({ name, old, now }) => ({ name, before: row[old], after: row[now] })),
      ),
      [
        html("p", {}, row[at] && `${row[at]} UTC`),
        row[actor] && html("p", {}, "by ", html("b", {}, row[actor])),
        row[reason] && html("p", { class: "muted" }, row[reason]),
        capture && row[xid] && transactionLink(capture, row[xid], `${row[at]}+00`),
      ],
    ]),
  );
}
