// How a materialized view is kept up to date, and how fresh it is.
import { text } from "../sql/quoting.js";
import { fill, html } from "../ui/dom.js";
import { badge, card, facts, failure, outOfDate, repeat } from "../ui/panels.js";

/** @import { Table } from "../sql/catalog.js" */
/** @import { Client } from "../sql/client.js" */

/**
 * @typedef {object} Rollup
 * @property {string} mode
 * @property {string} capture
 * @property {string} schedule
 * @property {string} reason
 * @property {string} state
 * @property {string | null} fresh
 * @property {string | null} next
 * @property {string} last_error
 */

const POLL_MILLISECONDS = 3000;

/** @param {Rollup} rollup */
function described({ mode, capture, schedule, reason, state, fresh, next, last_error: error }) {
  const isLive = mode === "incremental";
  const isBypassed = state === "waiting" || state === "failed";
  const remarks = [
    isLive ? `It changes in the same commit as the capture ${capture}.` : reason && `Why it is not live: ${reason}`,
    isBypassed && "Until it is filled again, reading it runs its query.",
  ];
  return card(
    "Refresh",
    [
      badge(isLive ? "live" : "scheduled", "plain"),
      badge(state, state === "fresh" ? "good" : state === "failed" ? "bad" : "busy"),
    ],
    facts([
      ["Shows the data of", fresh ? `${fresh} UTC` : "no time yet"],
      ...(isLive ? [] : Object.entries({ Schedule: schedule, Next: next ? `${next} UTC` : "none" })),
    ]),
    remarks.map((remark) => remark && html("p", { class: "muted remark" }, remark)),
    error && failure(error),
  );
}

/**
 * It stays empty for a table that is no rollup.
 * @param {Client} client
 * @param {Table} table
 */
export function freshness(client, { database, name }) {
  const place = html("div");
  let shown = "";
  repeat(POLL_MILLISECONDS, client.signal, async () => {
    try {
      /** @type {Rollup[]} */
      const rollups = await client.rows(
        `SELECT *, toString(toDateTime(fresh_as_of, 'UTC')) AS fresh, toString(toDateTime(next_refresh, 'UTC')) AS next
         FROM system.rollups WHERE database = ${text(database)} AND name = ${text(name)}`,
      );
      if (JSON.stringify(rollups) !== shown) {
        shown = JSON.stringify(rollups);
        fill(place, rollups.map(described));
      }
    } catch (error) {
      shown = "";
      fill(place, outOfDate(error));
    }
  });
  return place;
}
