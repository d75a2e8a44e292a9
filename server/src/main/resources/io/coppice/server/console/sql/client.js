// The console's only link to the server: SQL over the HTTP interface, as the signed-in user.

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

/** @param {string} text */
function utf8(text) {
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
}

/** `randomUUID` is missing on a page without TLS. */
export function newId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Client {
  #headers;

  /**
   * @param {string} user
   * @param {Record<string, string>} headers
   * @param {AbortSignal} signal cancels its statements
   */
  constructor(user, headers, signal) {
    this.user = user;
    this.#headers = headers;
    this.signal = signal;
  }

  /**
   * @param {string} user
   * @param {string} password
   */
  static async connect(user, password) {
    // Basic authentication cannot carry a colon in the name, and plain headers lose blanks at their ends.
    /** @type {Record<string, string>} */
    const headers = user.includes(":")
      ? { "X-ClickHouse-User": utf8(user), "X-ClickHouse-Key": utf8(password) }
      : { Authorization: `Basic ${btoa(utf8(`${user}:${password}`))}` };
    const never = new AbortController().signal;
    /** @type {{ name: string }[]} */
    const [{ name }] = await new Client(user, headers, never).rows("SELECT currentUser() AS name");
    return new Client(name, headers, never);
  }

  /**
   * The same user, with statements that this signal cancels.
   * @param {AbortSignal | null} signal none lets them run to their end
   */
  until(signal) {
    return new Client(this.user, this.#headers, signal ?? new AbortController().signal);
  }

  /**
   * @param {string} sql
   * @param {Record<string, string>} parameters
   * @param {RequestInit} options
   * @returns {Promise<Response>} one that has begun well
   */
  async send(sql, parameters = {}, options = {}) {
    const response = await fetch(`?${new URLSearchParams(parameters)}`, {
      method: "POST",
      body: sql,
      headers: this.#headers,
      signal: this.signal,
      ...options,
    }).catch((cause) => {
      throw this.signal.aborted ? cause : new Error("The server does not answer. Is it still running?", { cause });
    });
    if (!response.ok) {
      throw new SqlError(await response.text());
    }
    return response;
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
