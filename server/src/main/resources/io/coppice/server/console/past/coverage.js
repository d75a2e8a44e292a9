// The span of time for which a table's rows are known. All times here are in UTC.
import { text } from "../sql/quoting.js";

/** @import { Client } from "../sql/client.js" */
/** @typedef {{ from: string, to: string | null, text: string }} Gap one without an end still lasts */
/** @typedef {{ since: string, until: string, gaps: Gap[], isCaptured: boolean }} Coverage */

/**
 * @param {string} gap as in `from 2026-01-11 ... UTC to ... UTC (cause)`
 * @returns {Gap}
 */
export function gapOf(gap) {
  const [, from, to = null] = /^from (.+?) UTC (?:on|to (.+?) UTC) \(/.exec(gap) ?? [];
  return { from, to, text: gap };
}

/**
 * @param {Client} client
 * @param {string} database
 * @param {string} table
 * @returns {Promise<Coverage | null>} null if it keeps no history, or the user may not know of that
 */
export async function coverageOf(client, database, table) {
  /** @type {{ since: string, until: string, gaps: string[] }[]} */
  const [captured] = await client.rows(
    `SELECT t.history_since AS since, coalesce(c.history_until, t.history_since) AS until, t.gaps AS gaps
     FROM system.capture_tables t JOIN system.captures c ON c.name = t.capture
     WHERE t.capture = ${text(database)} AND t.name = ${text(table)} AND t.history_since IS NOT NULL`,
  );
  if (captured) {
    return { ...captured, gaps: captured.gaps.map(gapOf), isCaptured: true };
  }
  /** @type {{ since: string, until: string }[]} */
  const [retained] = await client.rows(
    // The retention moves the start on, so it is taken a little later, and still holds when the user asks for it.
    `SELECT toString(greatest(known_since, now64(6) - toIntervalSecond(retention_seconds - least(intDiv(retention_seconds, 10), 600))), 'UTC') AS since,
       toString(now64(6), 'UTC') AS until
     FROM system.retained_tables WHERE database = ${text(database)} AND table = ${text(table)}`,
  );
  return retained ? { ...retained, gaps: [], isCaptured: false } : null;
}
