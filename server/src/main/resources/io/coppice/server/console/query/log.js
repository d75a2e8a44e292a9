// How a statement ended, from the query log. Only that has the cause once a transfer has broken.
import { text } from "../sql/quoting.js";
import { pause } from "../ui/panels.js";

/** @import { Client } from "../sql/client.js" */
/** @typedef {{ query_duration_ms: number, read_rows: number, read_bytes: number, written_rows: number, exception: string }} Logged */

const TRIES = 20;

/**
 * @param {Client} client
 * @param {string} id
 * @param {boolean} wasStopped a statement that was stopped from here ends a moment later
 * @returns {Promise<Logged | undefined>}
 */
export async function findInLog(client, id, wasStopped) {
  for (let tries = wasStopped ? TRIES : 1; ; tries--) {
    /** @type {Logged[]} */
    const [logged] = await client
      .rows(
        `SELECT query_duration_ms, read_rows, read_bytes, written_rows, exception FROM system.query_log WHERE query_id = ${text(id)}`,
      )
      .catch(() => []);
    if (logged || tries === 1) {
      return logged;
    }
    await pause(100);
  }
}
