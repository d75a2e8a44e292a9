// Asks for the versions of a followed table's rows. It speaks PostgreSQL's dialect, so that each value is
// written and read as on the source.
import { gapOf } from "../past/coverage.js";
import { name as ownName, standard, text as ownText } from "../sql/quoting.js";
import { resultOf } from "../sql/result.js";
import { isJson, isText, matches } from "./search.js";

/** @import { Client } from "../sql/client.js" */
/** @import { TableRow } from "./status.js" */
/** @typedef {{ name: string, type: string }} Column */
/** @typedef {(string | null)[]} Values */
/** @typedef {(column: Column) => { sql: string, type: string }} Reader how a query reads a column */

/**
 * @typedef {object} Version
 * @property {string} from
 * @property {string | null} to
 * @property {string | null} actor
 * @property {string | null} reason
 * @property {string | null} xid of the transaction that began it
 * @property {string | null} endedXid
 * @property {Values} values
 * @property {Values} key
 */
/** @typedef {{ at: string, kind: string, actor: string | null, reason: string | null }} Commit */

export const MOST_VERSIONS = 200;
export const MOST_ROWS = 50;

/** In a key, this and hexadecimal digits stand for a text that is not valid UTF-8. No text of PostgreSQL holds it. */
const BYTES = "\0";

const { name, text } = standard;

/** @param {Values} key */
export const idOf = (key) => JSON.stringify(key);

/** @param {Version} version */
const lastTouched = ({ from, to }) => to ?? from;

/** @type {(a: string, b: string) => number} */
export const latestFirst = (a, b) => (a < b ? 1 : a > b ? -1 : 0);

/** @param {Version[]} versions */
const firstOfEachRow = (versions) =>
  [...Map.groupBy(versions, ({ key }) => idOf(key)).values()].map(([first]) => first);

/**
 * A value as the source and the log write it. A cast would drop the blanks that fill a char(n).
 * @param {ReturnType<Reader>} column
 */
const written = ({ sql, type }) =>
  isText(type) ? `CASE WHEN ${sql} IS NOT NULL THEN concat(${sql}) END` : `${sql}::text`;

/**
 * The bytes of a text that is not valid UTF-8, which the browser could not send back, or else NULL.
 * @param {ReturnType<Reader>} column
 */
const invalidBytes = (column) =>
  isText(column.type)
    ? `CASE WHEN NOT isValidUTF8(${written(column)})::boolean THEN hex(${written(column)}) END`
    : "NULL";

export class History {
  #client;
  /**
   * The sets of columns whose values some version has only as text, in `_not_held`. Reading such a value from its
   * column fails, so the versions of each set are asked for apart.
   * @type {string[][]}
   */
  #notHeld = [[]];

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
   * With the columns, the key and the gaps that the table has now.
   * @param {Client} client
   * @param {TableRow} known
   */
  static async of(client, known) {
    /** @type {TableRow[]} */
    const [table = known] = await client.rows(
      `SELECT * FROM system.capture_tables WHERE capture = ${ownText(known.capture)} AND table_id = ${Number(known.table_id)}`,
    );
    const all = `${ownName(table.capture, table.name)} FOR SYSTEM_TIME ALL`;
    const { names, types } = await resultOf(client, `SELECT * FROM ${all} LIMIT 0`, "clickhouse");
    const history = new History(
      client,
      table,
      names.map((column, i) => ({ name: column, type: types[i] })),
    );
    const notHeld = history.#own("_not_held");
    /** @type {{ held_as_text: string[] }[]} */
    const sets = await client.rows(
      `SELECT DISTINCT JSONExtractKeys(toString(assumeNotNull(${notHeld}))) AS held_as_text FROM ${all} WHERE ${notHeld} IS NOT NULL`,
    );
    const current = sets.map((set) => names.filter((column) => set.held_as_text.includes(column)));
    history.#notHeld = [...new Map([[], ...current].map((set) => [idOf(set), set])).values()];
    return history;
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
   * @param {(read: Reader) => string} condition
   * @param {string} order
   * @param {number} limit
   * @param {boolean} oneOfEachRow
   * @returns {Promise<Version[]>} in no order
   */
  async #versions(condition, order, limit, oneOfEachRow = false) {
    /** @param {string} column */
    const asText = (column) => `(${this.#own("_not_held")} ->> ${text(column)})`;
    const results = this.#notHeld.map((set) => {
      /** @type {Reader} */
      const read = (column) =>
        set.includes(column.name)
          ? { sql: asText(column.name), type: "String" }
          : { sql: name(column.name), type: column.type };
      const outputs = [
        ...["_valid_from", "_valid_to"].map((column) => `toString(${this.#own(column)})`),
        ...["_actor", "_reason", "_xid", "_ended_xid"].map((column) => this.#own(column)),
        ...this.columns.map((column) => written(read(column))),
        ...this.key.map((column) => invalidBytes(read(column))),
      ];
      const ofSet = [...new Set(this.#notHeld.flat())].map(
        (column) => `${asText(column)} IS ${set.includes(column) ? "NOT " : ""}NULL`,
      );
      const key = this.key.map((column) => `${read(column).sql}::text`);
      return resultOf(
        this.#client,
        `SELECT ${outputs.map((output, i) => `${output} AS ${this.#own(`_output${i}`)}`).join(", ")}
         FROM ${name(this.table.capture, this.table.name)} FOR SYSTEM_TIME ALL
         WHERE ${[...ofSet, `(${condition(read)})`].join(" AND ")}
         ORDER BY ${order} ${oneOfEachRow ? `LIMIT 1 BY ${key.join(", ")}` : ""} LIMIT ${limit}`,
      );
    });
    return (await Promise.all(results))
      .flatMap(({ rows }) => rows)
      .map(([from, to, actor, reason, xid, endedXid, ...values]) => ({
        from: from ?? "",
        to,
        actor,
        reason,
        xid,
        endedXid,
        values: values.slice(0, this.columns.length),
        key: this.key.map((column, i) => {
          const bytes = values[this.columns.length + i];
          return bytes === null ? values[this.columns.indexOf(column)] : BYTES + bytes;
        }),
      }));
  }

  /**
   * @param {Values} key
   * @param {Reader} read
   */
  #isRow(key, read) {
    // A key compares as its own type, so that statistics can skip.
    return this.key
      .map((column, i) =>
        key[i]?.startsWith(BYTES)
          ? `${invalidBytes(read(column))} = ${text(key[i].slice(BYTES.length))}`
          : `${this.hasKey ? read(column).sql : written(read(column))} ${key[i] === null ? "IS NULL" : `= ${text(key[i])}`}`,
      )
      .join(" AND ");
  }

  /**
   * The rows that have or once had a value, each as it last was. Those whose match began or ended last come first.
   * @param {Column} column
   * @param {string} value empty for any
   * @returns {Promise<(Version & { matchedEarlier: boolean })[]>}
   */
  async rows(column, value) {
    const [from, to] = [this.#own("_valid_from"), this.#own("_valid_to")];
    /** @param {Reader} read */
    const condition = (read) => (value ? matches(read(column), value) : "true");
    const touched = `coalesce(${to}, ${from}) DESC, ${from} DESC`;
    // The latest versions are found without reading the others, and are nearly always of enough rows.
    let found = await this.#versions(condition, touched, MOST_VERSIONS);
    if (found.length >= MOST_VERSIONS && (this.#notHeld.length > 1 || firstOfEachRow(found).length < MOST_ROWS)) {
      found = await this.#versions(condition, touched, MOST_ROWS, true);
    }
    found.sort((a, b) => latestFirst(lastTouched(a), lastTouched(b)) || latestFirst(a.from, b.from));
    found = firstOfEachRow(found).slice(0, MOST_ROWS);

    const ended = found.filter((version) => version.to);
    const later =
      ended.length === 0
        ? []
        : await this.#versions(
            (read) => ended.map(({ key }) => `(${this.#isRow(key, read)})`).join(" OR "),
            `${to} DESC NULLS FIRST`,
            MOST_ROWS,
            true,
          );
    later.sort((a, b) => latestFirst(a.to ?? "now", b.to ?? "now"));
    return found.map((match) => {
      const last = later.find(({ key }) => idOf(key) === idOf(match.key)) ?? match;
      const at = this.columns.indexOf(column);
      return { ...last, matchedEarlier: value !== "" && last.values[at] !== match.values[at] };
    });
  }

  /**
   * @param {Values} key
   * @returns {Promise<Version[]>} the latest first
   */
  async versionsOf(key) {
    const versions = await this.#versions(
      (read) => this.#isRow(key, read),
      `${this.#own("_valid_from")} DESC`,
      MOST_VERSIONS,
    );
    return versions.sort((a, b) => latestFirst(a.from, b.from)).slice(0, MOST_VERSIONS);
  }

  /** @param {string[]} times */
  #logAt(times) {
    return `${name(this.table.capture, "_changes")} WHERE table_id = ${Number(this.table.table_id)} AND event_ts IN (${times.map(text).join(", ")})`;
  }

  /**
   * What the log has of this table's changes at these times. Only it knows who ended a row.
   * @param {string[]} times
   * @returns {Promise<Commit[]>}
   */
  commitsAt(times) {
    return this.#client.rows(
      `SELECT DISTINCT toString(event_ts) AS at, kind, actor, reason FROM ${this.#logAt(times)}`,
      { dialect: "postgresql" },
    );
  }

  /**
   * Follows a row through the updates of one commit that gave it another key.
   * @param {Values} key
   * @param {string} time
   * @param {"old_row" | "new_row"} side where the key stands in the log: `old_row` follows it forwards
   * @returns {Promise<Values | null>} its key at the commit's other end, if that differs
   */
  async otherKey(key, time, side) {
    if (key.some((value) => value?.startsWith(BYTES))) {
      return null;
    }
    /** @param {string} row */
    const keyIn = (row) =>
      this.key.map((column) =>
        isJson(column.type)
          ? `nullif((${row}::json -> ${text(column.name)})::text, 'null')`
          : `(${row}::json ->> ${text(column.name)})`,
      );
    const [near, far] = [keyIn(side), keyIn(side === "old_row" ? "new_row" : "old_row")];
    const [beyond, order] = side === "old_row" ? [">", "ASC"] : ["<", "DESC"];
    let other = key;
    for (let past = "true"; ;) {
      const same = other.map((value, i) => (value === null ? `${near[i]} IS NULL` : `${near[i]} = ${text(value)}`));
      const differs = near.map((each, i) => `${each} IS DISTINCT FROM ${far[i]}`);
      const { rows } = await resultOf(
        this.#client,
        `SELECT ordinal, ${far.map((each, i) => `${each} AS key${i}`).join(", ")} FROM ${this.#logAt([time])}
         AND kind = 'update' AND ${past} AND ${same.join(" AND ")} AND (${differs.join(" OR ")}) ORDER BY ordinal ${order} LIMIT 1`,
      );
      if (rows.length === 0) {
        return idOf(other) === idOf(key) ? null : other;
      }
      past = `ordinal ${beyond} ${Number(rows[0][0])}`;
      other = rows[0].slice(1);
    }
  }

  /**
   * @param {string} time
   * @returns {string | undefined} the gap that it lies in or ends, as in `from 2026-01-11 ... UTC to ... UTC (cause)`
   */
  gapAt(time) {
    return this.table.gaps.find((gap) => {
      const { from, to } = gapOf(gap);
      return from <= time && time <= (to ?? "now");
    });
  }
}
