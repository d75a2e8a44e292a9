// The console's link to the server: SQL over the HTTP interface and a few routes, as the signed-in user.
import { Login } from "./login.js";

/** An error that the server sent. */
export class SqlError extends Error {
  /** @param {string} text as in `Code: 60. DB::Exception: Line 1, column 15: ... (UNKNOWN_TABLE)` */
  constructor(text) {
    const parts = /^Code: \d+\. DB::Exception: (?:Line (\d+), column (\d+): )?(.*) \((\w+)\)$/s.exec(text.trim());
    super(parts?.[3] ?? text.trim());
    this.code = parts?.[4] ?? "";
    this.place = parts?.[1] ? { line: Number(parts[1]), column: Number(parts[2]) } : null;
  }
}

/** `randomUUID` is missing on a page without TLS. */
export function newId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Client {
  /**
   * @param {Login} login
   * @param {AbortSignal} signal cancels its statements
   */
  constructor(login, signal) {
    this.user = login.user;
    this.login = login;
    this.signal = signal;
  }

  /**
   * @param {string} user
   * @param {string} password
   */
  static async connect(user, password) {
    const never = new AbortController().signal;
    /** @type {{ name: string }[]} */
    const [{ name }] = await new Client(new Login(user, password), never).rows("SELECT currentUser() AS name");
    return new Client(new Login(name, password), never);
  }

  /**
   * The same user, with statements that this signal cancels.
   * @param {AbortSignal | null} signal none lets them run to their end
   */
  until(signal) {
    return new Client(this.login, signal ?? new AbortController().signal);
  }

  /**
   * @param {string} sql
   * @param {Record<string, string>} parameters
   * @param {RequestInit} options
   * @param {string | null} newPassword the one that the statement gives this user
   * @returns {Promise<Response>} one that has begun well
   */
  send(sql, parameters = {}, options = {}, newPassword = null) {
    return this.#post(`?${new URLSearchParams(parameters)}`, sql, options, newPassword);
  }

  /**
   * Calls one of the console's own routes.
   * @template R
   * @param {string} route
   * @param {Record<string, string>} parameters
   * @returns {Promise<R>}
   */
  async call(route, parameters = {}, body = "") {
    return (await this.#post(`console/${route}?${new URLSearchParams(parameters)}`, body, {}, null)).json();
  }

  /**
   * @param {string} url
   * @param {string} body
   * @param {RequestInit} options
   * @param {string | null} newPassword
   * @returns {Promise<Response>}
   */
  async #post(url, body, options, newPassword) {
    const { headers } = this.login;
    const sent = fetch(url, {
      method: "POST",
      body,
      headers,
      signal: this.signal,
      ...options,
    }).catch((cause) => {
      throw this.signal.aborted ? cause : new Error("The server does not answer. Is it still running?", { cause });
    });
    if (newPassword !== null) {
      this.login.expect(newPassword, sent);
    }
    const response = await sent;
    if (response.ok) {
      return response;
    }
    const error = new SqlError(await response.text());
    if (error.code !== "AUTHENTICATION_FAILED" || !(await this.login.renew(headers))) {
      throw error;
    }
    // Nothing has run, so it can be sent again.
    return this.#post(url, body, options, newPassword);
  }

  /**
   * Runs one of the console's own queries. They stay out of the query log, which the advisor goes by.
   * @template R
   * @param {string} sql
   * @param {Record<string, string>} parameters
   * @returns {Promise<R[]>}
   */
  async rows(sql, parameters = {}) {
    const response = await this.send(sql, {
      default_format: "JSONEachRow",
      log_queries: "0",
      dialect: "clickhouse",
      ...parameters,
    });
    const lines = (await response.text()).split("\n");
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }
}
