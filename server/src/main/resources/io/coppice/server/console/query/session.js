// The editor's statements share a session, so that USE, SET and BEGIN hold from one to the next.
import { SqlError, newId } from "../sql/client.js";
import { follow } from "../sql/statements.js";
import { pause } from "../ui/panels.js";

/** @import { Client } from "../sql/client.js" */

const IDLE_SECONDS = "3600";
const TRIES = 50;

export class Session {
  #parameters = { session_id: newId(), session_timeout: IDLE_SECONDS };

  /** @param {Client} client */
  constructor(client) {
    this.client = client;
    // A block that was left open would hold its locks until the session is forgotten.
    addEventListener("pagehide", () => {
      client.send("ROLLBACK", { ...this.#parameters, log_queries: "0" }, { keepalive: true }).catch(() => {});
    });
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
        const response = await this.client.until(signal).send(sql, { ...this.#parameters, ...parameters });
        follow(sql);
        return response;
      } catch (error) {
        // A cancelled statement holds the session for a moment longer.
        if (!(error instanceof SqlError && error.code === "SESSION_IS_LOCKED") || tries === TRIES) {
          throw error;
        }
        await pause(100);
      }
    }
  }
}
