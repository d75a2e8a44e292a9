// One run of one statement, from the request to its figures in the query log.
import { SqlError, newId } from "../sql/client.js";
import { text } from "../sql/quoting.js";
import { pause, repeat } from "../ui/panels.js";
import { FORMAT, Result } from "../sql/result.js";
import { findInLog } from "./log.js";

/** @import { Session } from "./session.js" */
/** @import { Logged } from "./log.js" */

export class Run {
  id = newId();
  result = new Result();
  cancelled = false;
  /** @type {unknown} */
  error = null;
  /** @type {Logged | undefined} */
  logged;

  /**
   * @param {Session} session
   * @param {string} sql
   * @param {Record<string, string>} parameters the values of its query parameters
   */
  constructor(session, sql, parameters) {
    this.parameters = parameters;
    this.session = session;
    this.sql = sql;
  }

  /**
   * @param {AbortSignal} signal closes the connection, which cancels the statement
   * @param {() => void} onRows
   * @param {(seconds: number, rowsRead: number) => void} onProgress
   */
  async execute(signal, onRows, onProgress) {
    const ended = new AbortController();
    pause(300).then(() => repeat(400, ended.signal, () => this.#watch(ended.signal, onProgress)));
    try {
      const response = await this.session.send(
        this.sql,
        { ...this.parameters, query_id: this.id, default_format: FORMAT },
        { log_skipping_map: "1" },
        signal,
      );
      await this.result.read(response, onRows);
    } catch (error) {
      this.cancelled = signal.aborted;
      this.error = signal.aborted ? null : error;
    }
    ended.abort();
    if (!(this.error instanceof SqlError)) {
      this.logged = await findInLog(this.session.client, this.id, this.cancelled || this.result.isCut);
      this.error = this.error && this.logged?.exception ? new SqlError(this.logged.exception) : this.error;
    }
  }

  /**
   * @param {AbortSignal} ended
   * @param {(seconds: number, rowsRead: number) => void} onProgress
   */
  async #watch(ended, onProgress) {
    /** @type {{ elapsed: number, read_rows: number }[]} */
    const [running] = await this.session.client
      .rows(`SELECT elapsed, read_rows FROM system.processes WHERE query_id = ${text(this.id)}`)
      .catch(() => []);
    if (running && !ended.aborted) {
      onProgress(running.elapsed, running.read_rows);
    }
  }
}
