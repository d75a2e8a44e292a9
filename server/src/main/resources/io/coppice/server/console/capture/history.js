// Asks for the versions of a followed table's rows.
import { name, text } from "../sql/quoting.js";
import { FORMAT, Result } from "../sql/result.js";

/** @import { Client } from "../sql/client.js" */
/** @import { TableRow } from "./status.js" */
/** @typedef {{ name: string, type: string }} Column */

/**
 * @typedef {object} Version
 * @property {string} from
 * @property {string | null} to
 * @property {string | null} actor
 * @property {string | null} reason
 * @property {(string | null)[]} values
 * @property {(string | null)[]} key each value's text in hex, which carries any bytes back to the server
 */
/** @typedef {{ at: string, kind: string, actor: string | null, reason: string | null }} Commit */

export const MOST_VERSIONS = 200;

/** @param {TableRow} table */
const versionsOf = (table) => `${name(table.capture, table.name)} FOR SYSTEM_TIME ALL`;

/**
 * @param {Client} client
 * @param {string} sql
 */
async function resultOf(client, sql) {
  return new Result().read(await client.send(sql, { default_format: FORMAT, log_queries: "0" }));
}

export class History {
  #client;

  /**
   * @param {Client} client
   * @param {TableRow} table
   * @param {Column[]} columns the source's
   */
  constructor(client, table, columns) {
    this.#client = client;

    this.table = table;
    this.columns = columns;
    const key = table.key_columns.flatMap((wanted) => columns.filter((column) => column.name === wanted));
    this.hasKey = key.length > 0 && key.length === table.key_columns.length;
    /** Without a key, a row is known by all its values. */
    this.key = this.hasKey ? key : columns;
  }

  /**
   * @param {Client} client
   * @param {TableRow} table
   */
  static async of(client, table) {
    const head = await resultOf(client, `SELECT * FROM ${versionsOf(table)} LIMIT 0`);
    return new History(
      client,
      table,
      head.names.map((column, i) => ({ name: column, type: head.types[i] })),
    );
  }

  /**
   * One of Coppice's columns, which gives way to a column of the source.
   * @param {string} wanted
   * @returns {string}
   */
  #own(wanted) {
    return this.columns.some((column) => column.name === wanted) ? this.#own(`_${wanted}`) : name(wanted);
  }

  /**
   * @param {string} condition
   * @returns {Promise<Version[]>} the latest first
   */
  async #versions(condition) {
    const own = ["_valid_from", "_valid_to", "_actor", "_reason"].map((column) => this.#own(column));
    /** @param {string} column */
    const asText = (column) => `toString(${column})`;
    const outputs = [
      ...own.map(asText),
      ...this.columns.map((column) => asText(name(column.name))),
      ...this.key.map((column) => `hex(${asText(name(column.name))})`),
    ];

    const sql = `SELECT ${outputs.join(", ")} FROM ${versionsOf(this.table)} WHERE ${condition} ORDER BY ${own[0]} DESC LIMIT ${MOST_VERSIONS}`;
    const result = await resultOf(this.#client, sql);
    return result.rows.map(([from, to, actor, reason, ...rest]) => ({
      from: from ?? "",
      to,
      actor,
      reason,
      values: rest.slice(0, this.columns.length),
      key: rest.slice(this.columns.length),
    }));
  }

  /**
   * The rows that changed last, each with its latest version that matches.
   * @param {Column} column
   * @param {string} value empty for any
   */
  async rows(column, value) {
    const versions = await this.#versions(
      value ? `${name(column.name)} = CAST(${text(value)} AS ${column.type})` : "true",
    );
    return [...Map.groupBy(versions, ({ key }) => JSON.stringify(key)).values()].map(([latest]) => latest);
  }

  /** @param {Version} row any of its versions */
  versionsOf({ key }) {
    const same = this.key.map((column, i) => {
      const value = key[i];
      const quoted = name(column.name);
      // A key compares as its own type, so that statistics can skip.
      return value === null
        ? `${quoted} IS NULL`
        : this.hasKey
          ? `${quoted} = CAST(unhex(${text(value)}) AS ${column.type})`
          : `hex(toString(${quoted})) = ${text(value)}`;
    });
    return this.#versions(same.join(" AND "));
  }

  /**
   * What the log has of this table's changes at these times. Only it knows who ended a row.
   * @param {string[]} times
   * @returns {Promise<Commit[]>}
   */
  commitsAt(times) {
    return this.#client.rows(
      `SELECT DISTINCT toString(event_ts) AS at, kind, actor, reason FROM ${name(this.table.capture, "_changes")}
       WHERE table_id = ${Number(this.table.table_id)} AND event_ts IN (${times.map(text).join(", ")})`,
    );
  }
}
