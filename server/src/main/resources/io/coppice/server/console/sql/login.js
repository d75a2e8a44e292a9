// The name and the password that go with each request. The password may change while the page is open.

/** @param {string} text */
function utf8(text) {
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
}

export class Login {
  /** @type {Promise<unknown>} */
  #settled = Promise.resolve();
  /**
   * Gives a password that works, or null if the present one does. Without it, a refusal is final.
   * @type {(() => Promise<string | null>) | null}
   */
  ask = null;

  /**
   * @param {string} user
   * @param {string} password
   */
  constructor(user, password) {
    this.user = user;
    this.password = password;
    this.headers = this.#headers();
  }

  /** @param {string} password */
  #take(password) {
    this.password = password;
    this.headers = this.#headers();
  }

  /** @returns {Record<string, string>} */
  #headers() {
    // Basic authentication cannot carry a colon in the name, and plain headers lose blanks at their ends.
    return this.user.includes(":")
      ? { "X-ClickHouse-User": utf8(this.user), "X-ClickHouse-Key": utf8(this.password) }
      : { Authorization: `Basic ${btoa(utf8(`${this.user}:${this.password}`))}` };
  }

  /**
   * Takes a new password, if the statement that sets it succeeds.
   * @param {string} password
   * @param {Promise<Response>} statement
   */
  expect(password, statement) {
    this.#settled = statement.then(
      ({ ok }) => ok && this.#take(password),
      () => {},
    );
  }

  /**
   * Waits for another password. All refused requests wait for the same one, so that they do not lock the user out.
   * @param {Record<string, string>} refused the headers of a request
   * @returns {Promise<boolean>} false if they work: then another server refused the statement's own login
   */
  async renew(refused) {
    this.#settled = this.#settled.then(async () => {
      const password = this.headers === refused ? await this.ask?.() : null;
      if (typeof password === "string") {
        this.#take(password);
      }
    });
    await this.#settled;
    return this.headers !== refused;
  }
}
