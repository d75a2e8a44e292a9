// The words that the editor knows, all from the server.
import { typedName } from "../sql/quoting.js";

/** @import { Completion, CompletionContext } from "@codemirror/autocomplete" */
/** @import { Client } from "../sql/client.js" */
/** @typedef {{ database: string, table: string, name: string, type: string }} Column */

const MOST_COLUMNS = 100_000;
const BEFORE_TABLE = /\b(?:from|join|into|table|update|describe)\s+$/i;
const QUALIFIER = /(?:`([^`]+)`|([\p{L}\w]+))\.$/u;

export class Vocabulary {
  /** @type {Set<string>} */
  keywords = new Set();
  /** @type {Completion[]} */
  #general = [];
  /** @type {Column[]} */
  #columns = [];
  /** @type {{ database: string, name: string }[]} */
  #tables = [];

  /** @param {Client} client */
  async learnLanguage(client) {
    /** @type {{ label: string, type: string, info: string }[]} */
    const words = await client.rows(
      `SELECT keyword AS label, 'keyword' AS type, '' AS info FROM system.keywords
       UNION ALL SELECT name, 'function', description FROM system.functions
       UNION ALL SELECT name, 'setting', description FROM system.settings`,
    );
    this.keywords = new Set(words.filter(({ type }) => type === "keyword").map(({ label }) => label));
    this.#general = words.map(({ label, type, info }) => ({
      label,
      detail: type,
      info: info || undefined,
      boost: type === "keyword" ? 1 : 0,
    }));
  }

  /** @param {Client} client */
  async learnTables(client) {
    this.#tables = await client.rows("SELECT database, name FROM system.tables");
    this.#columns = await client.rows(`SELECT database, table, name, type FROM system.columns LIMIT ${MOST_COLUMNS}`);
  }

  /**
   * @param {string} label
   * @param {string} detail
   * @param {number} boost
   * @returns {Completion}
   */
  #named(label, detail, boost) {
    return { label, detail, boost, apply: typedName(label, this.keywords) };
  }

  /**
   * @param {string} before the text before the word
   * @param {string} script
   */
  #options(before, script) {
    const [, quoted, bare] = QUALIFIER.exec(before) ?? [];
    const qualifier = quoted ?? bare;
    const inDatabase = this.#tables.filter(({ database }) => database === qualifier);
    if (inDatabase.length > 0) {
      return inDatabase.map(({ name }) => this.#named(name, "table", 0));
    }
    if (BEFORE_TABLE.test(before)) {
      return [
        ...this.#tables.map(({ database, name }) => {
          const table = this.#named(name, database, database === "default" ? 2 : -2);
          return database === "default"
            ? table
            : { ...table, apply: `${typedName(database, this.keywords)}.${table.apply}` };
        }),
        ...[...new Set(this.#tables.map(({ database }) => database))].map((database) =>
          this.#named(database, "database", 0),
        ),
      ];
    }
    const words = new Set([...script.matchAll(/`([^`]+)`|[\p{L}\w]+/gu)].map((word) => word[1] ?? word[0]));
    const own = this.#columns.filter(({ table }) => table === qualifier);
    const columns = (
      own.length > 0
        ? own
        : this.#columns.filter(
            ({ database, table }) => words.has(table) && (database !== "system" || words.has(database)),
          )
    ).map(({ name, type }) => this.#named(name, type, 5));
    return qualifier ? columns : [...columns, ...this.#general];
  }

  /**
   * Offers tables after FROM, and elsewhere first the columns of the tables that the text names.
   * @param {CompletionContext} context
   */
  complete(context) {
    const from = context.matchBefore(/[\p{L}_][\p{L}\w]*/u)?.from ?? context.pos;
    const before = context.state.sliceDoc(Math.max(0, from - 300), from);
    if (
      context.tokenBefore(["string", "comment", "number"]) ||
      (from === context.pos && !context.explicit && !QUALIFIER.test(before))
    ) {
      return null;
    }
    return { from, options: this.#options(before, context.state.doc.toString()), validFor: /^[\p{L}\w]*$/u };
  }
}
