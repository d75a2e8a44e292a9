// The editor's statements share a session, so that USE, SET and BEGIN hold from one to the next.
import { SqlError, newId } from "../sql/client.js";
import { passwordSetBy } from "../sql/passwords.js";
import { beginSession, follow } from "../sql/statements.js";
import { pause } from "../ui/panels.js";

/** @import { Client } from "../sql/client.js" */

const IDLE_SECONDS = "3600";
const TRIES = 50;
const LOST =
  "Your session was lost: the server restarted, or the session was idle for an hour. This statement did not run. " +
  "An open transaction was rolled back, and USE, SET and temporary tables no longer hold. The next statement begins a new session.";

export class Session {
  #parameters = { session_id: newId(), session_timeout: IDLE_SECONDS };
  /** From then on, the server must not put a new session in its place. */
  #hasBegun = false;
  /** The one in use, as `learnDatabase` last found it. */
  database = "default";

  /** @param {Client} client */
  constructor(client) {
    this.client = client;
    client
      .send("SELECT value FROM system.settings WHERE name = 'dialect'", {
        log_queries: "0",
        default_format: "TabSeparated",
      })
      .then((response) => response.text())
      .then((dialect) => this.#hasBegun || beginSession(dialect.trim()))
      .catch(() => {});
    // A block that was left open would hold its locks until the session is forgotten.
    addEventListener("pagehide", () => {
      client.send("ROLLBACK", { ...this.#parameters, log_queries: "0" }, { keepalive: true }).catch(() => {});
    });
  }

  /** It stays as it was while a failed transaction block takes no statement. */
  async learnDatabase() {
    const parameters = { ...this.#parameters, session_check: "1", default_format: "TabSeparatedRaw" };
    /** @param {Record<string, string>} settings */
    const ask = async (settings) =>
      (await this.client.send("SELECT current_database()", { ...parameters, ...settings })).text();
    const answer = await ask({ log_queries: "0" })
      .catch(() => ask({}))
      .catch(() => "");
    this.database = answer.slice(0, -1) || this.database;
  }

  /**
   * @param {string} sql
   * @param {Record<string, string>} parameters
   * @param {Record<string, string>} settings the console's own
   * @param {AbortSignal} signal
   */
  async send(sql, parameters, settings, signal) {
    try {
      return await this.#sendWhenFree(sql, { ...parameters, ...settings }, signal);
    } catch (error) {
      // After SET readonly = 1 the session takes no setting, and writes nothing either.
      if (error instanceof SqlError && error.message.includes("cannot be changed, since readonly is 1")) {
        return this.#sendWhenFree(sql, parameters, signal);
      }
      throw error;
    }
  }

  /**
   * @param {string} sql
   * @param {Record<string, string>} parameters
   * @param {AbortSignal} signal
   */
  async #sendWhenFree(sql, parameters, signal) {
    for (let tries = 1; ; tries++) {
      try {
        const response = await this.client
          .until(signal)
          .send(
            sql,
            { ...this.#parameters, session_check: this.#hasBegun ? "1" : "0", ...parameters },
            {},
            passwordSetBy(sql, this.client.user),
          );
        follow(sql);
        this.#hasBegun = true;
        return response;
      } catch (error) {
        if (error instanceof SqlError && error.code === "SESSION_NOT_FOUND") {
          this.#hasBegun = false;
          this.database = "default";
          beginSession();
          throw new Error(LOST, { cause: error });
        }
        // A cancelled statement holds the session for a moment longer.
        if (!(error instanceof SqlError && error.code === "SESSION_IS_LOCKED") || tries === TRIES) {
          throw error;
        }
        await pause(100);
      }
    }
  }
}
