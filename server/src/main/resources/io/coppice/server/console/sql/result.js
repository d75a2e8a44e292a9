// A statement's result, as far as it has arrived. Values stay text, so no digit and no NaN is lost.

/** @import { Client } from "./client.js" */

export const FORMAT = "TabSeparatedWithNamesAndTypes";
const MOST_ROWS = 100_000;
const MOST_CHARACTERS = 64_000_000;
const MOST_PLAIN_CHARACTERS = 1_000_000;

/** @type {Record<string, string | undefined>} */
const ESCAPES = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", 0: "\0" };
/** These are written as SQL literals, whose escapes belong to them. */
const NESTED_TYPE = /^(Nullable\()?(Array|Tuple|Map)\(/;

/** @param {string} field */
const unescaped = (field) => field.replace(/\\(.)/g, (_, letter) => ESCAPES[letter] ?? letter);

export class Result {
  /** @type {string[]} */
  names = [];
  /** @type {string[]} */
  types = [];
  /** @type {(string | null)[][]} */
  rows = [];
  /** All of it, if the statement named another format. */
  plain = "";
  /** Whether there was more than the console holds. */
  isCut = false;
  mostRows = MOST_ROWS;
  characters = 0;

  /**
   * Reads to the end or to the limit, where it cancels the statement.
   * @param {Response} response
   * @param {() => void} onRows
   */
  async read(response, onRows = () => {}) {
    const isPlain = response.headers.get("X-ClickHouse-Format") !== FORMAT;
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    try {
      for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
        this.characters += piece.value.length;
        if (isPlain) {
          this.plain += piece.value;
        } else {
          const lines = piece.value.split("\n");
          lines[0] = rest + lines[0];
          rest = lines.pop() ?? "";
          lines.forEach((line) => this.#add(line));
        }
        this.isCut ||= this.characters > (isPlain ? MOST_PLAIN_CHARACTERS : MOST_CHARACTERS);
        onRows();
        if (this.isCut) {
          await reader?.cancel();
        }
      }
    } catch (broken) {
      // A late error follows the rows, after a line break of its own, and then the transfer breaks.
      const error = this.rows.findLastIndex(([first]) => /^Code: \d+\. DB::Exception: /.test(first ?? ""));
      this.rows.length = error > 0 ? error - 1 : this.rows.length;
      onRows();
      throw broken;
    }
    return this;
  }

  /** @param {string} text all of a result */
  static of(text) {
    const result = new Result();
    text
      .split("\n")
      .slice(0, -1)
      .forEach((line) => result.#add(line));
    return result;
  }

  /** @param {string} line */
  #add(line) {
    const fields = line.split("\t");
    if (this.names.length === 0) {
      this.names = fields.map(unescaped);
    } else if (this.types.length === 0) {
      this.types = fields.map(unescaped);
    } else if (this.rows.length < this.mostRows) {
      this.rows.push(
        fields.map((field, i) => (field === "\\N" ? null : NESTED_TYPE.test(this.types[i]) ? field : unescaped(field))),
      );
    } else {
      this.isCut = true;
    }
  }
}

/**
 * Runs one of the console's own queries. In PostgreSQL's dialect, a captured value is written as on its source.
 * @param {Client} client
 * @param {string} sql
 * @param {Record<string, string>} settings
 */
export async function resultOf(client, sql, dialect = "postgresql", settings = {}) {
  return new Result().read(await client.send(sql, { default_format: FORMAT, log_queries: "0", dialect, ...settings }));
}
