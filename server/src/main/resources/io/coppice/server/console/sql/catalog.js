// The tables that the user may see.

/** @import { Client } from "./client.js" */

/**
 * @typedef {object} Table
 * @property {string} database
 * @property {string} name
 * @property {string} engine
 * @property {number | null} row_count NULL if its rows lie elsewhere, as those of a view do
 */

const USERS_DATABASES =
  "database NOT IN ('system', 'pg_catalog', 'information_schema', 'INFORMATION_SCHEMA', 'hologres')";

/**
 * @param {Client} client
 * @returns {Promise<Table[]>}
 */
export function tablesOf(client) {
  return client.rows(
    `SELECT database, name, engine,
       if(parts = 0 AND (engine LIKE '%View' OR engine = 'Distributed'), NULL, total_rows) AS row_count
     FROM system.tables WHERE ${USERS_DATABASES}
     ORDER BY database, startsWith(name, '_'), name`,
  );
}
