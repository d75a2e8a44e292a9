// An uploaded file: what importing it would do under the user's choices, and then the import.
import { grid } from "../query/grid.js";
import { SqlError } from "../sql/client.js";
import { Result } from "../sql/result.js";
import { address } from "../ui/address.js";
import { button, fill, html } from "../ui/dom.js";
import { bytes, counted, cut, whole } from "../ui/figures.js";
import { checkbox, field, select } from "../ui/forms.js";
import { card, failure, listing, meter, repeat } from "../ui/panels.js";
import { Columns } from "./columns.js";
import { readingOptions } from "./options.js";

/** @import { Client } from "../sql/client.js" */
/** @import { Column } from "./columns.js" */

/**
 * @typedef {object} Inspection
 * @property {boolean} [exists] whether the table does
 * @property {Column[]} [columns] the file's, for a new table
 * @property {string} [eventTime]
 * @property {number} [rows] the good ones
 * @property {string} [preview]
 * @property {string} [problem] why nothing can be imported
 * @property {string[]} notices
 * @property {number} badCount
 * @property {string[]} bad the first, each as JSON
 */

const POLL_MILLISECONDS = 250;

/** @param {Inspection} found */
function badRows({ bad, badCount }) {
  /** @type {{ line: number, error: string, row?: string }[]} */
  const rows = bad.map((line) => JSON.parse(line)).sort((a, b) => a.line - b.line);
  return card(
    "Bad rows",
    html("span", { class: "muted" }, badCount > rows.length ? `${rows.length} of ${whole(badCount)}` : whole(badCount)),
    listing(
      [">Line", "Cause", "Row"],
      rows.map(({ line, error, row = "" }) => [String(line), error, html("code", { class: "wraps" }, cut(row, 300))]),
    ),
  );
}

export class Review {
  isImporting = false;
  #client;
  #upload;
  #database;
  #table;
  #options = readingOptions();
  #columns = new Columns();
  #leaveOut = html("input", { type: "checkbox" });
  #verdict = html("div", { class: "stack", "aria-live": "polite" });
  #action = button("Import", "primary", () => this.#act());
  #check = button("Check the file", "", () => this.#inspect());
  #progress = html("span", { class: "muted grow" });
  #findings = html("div", { class: "stack flowing" });
  #choices;
  #inspecting = new AbortController();
  /** @type {Inspection | null} what the present choices give, once that is known to be an import */
  #found = null;
  #isCancelled = false;

  /**
   * @param {Client} client
   * @param {File} file
   * @param {{ upload: string, table: string }} sent
   * @param {string[]} databases
   */
  constructor(client, file, sent, databases) {
    this.#client = client;
    this.#upload = sent.upload;
    this.#database = select(
      databases.map((name) => [name, name]),
      "default",
    );
    this.#table = html("input", { value: sent.table, spellcheck: "false" });
    const target = [field("Database", this.#database), field("Table, new or existing", this.#table)];
    this.#choices = html(
      "fieldset",
      { class: "stack" },
      html("div", { class: "fields" }, target),
      this.#options.element,
    );
    const footer = html("div", { class: "fields actions" }, this.#check, this.#action, this.#progress);
    this.#columns.element.hidden = true;
    this.element = html(
      "div",
      { class: "stack" },
      card(
        file.name,
        html("span", { class: "muted" }, bytes(file.size)),
        html("div", { class: "padded stack" }, this.#choices, this.#verdict, footer),
      ),
      this.#findings,
      this.#columns.element,
    );
    for (const choices of [this.#choices, this.#columns.element]) {
      choices.addEventListener("input", () => this.#forget());
      choices.addEventListener("change", () => this.#inspect());
    }
  }

  begin() {
    this.#table.focus();
    this.#inspect();
  }

  discard() {
    this.#inspecting.abort();
    this.#client.call("import/discard", { upload: this.#upload }).catch(() => {});
  }

  get #parameters() {
    const target = { into: this.#database.value, table: this.#table.value.trim() };
    return { upload: this.#upload, ...target, ...this.#options.chosen(), ...this.#columns.changes() };
  }

  /** What was found no longer holds. */
  #forget() {
    this.#inspecting.abort();
    this.#found = null;
    this.#leaveOut.checked = false;
    this.#action.hidden = true;
    fill(this.#progress);
    fill(this.#verdict);
  }

  async #inspect() {
    this.#forget();
    const { signal } = (this.#inspecting = new AbortController());
    const parameters = this.#parameters;
    this.#progress.textContent = "Reading all of the file…";
    this.#findings.ariaBusy = "true";
    /** @type {Inspection} */
    const found = await this.#client
      .until(signal)
      .call("import/inspect", parameters)
      .catch((error) => ({ problem: error.message, notices: [], bad: [], badCount: 0 }));
    if (signal.aborted) {
      return;
    }
    this.#findings.ariaBusy = null;
    fill(this.#progress);
    this.#columns.element.hidden = !found.columns;
    if (found.columns) {
      this.#columns.show(found.columns);
    }
    if (JSON.stringify(parameters) !== JSON.stringify(this.#parameters)) {
      // The file now has other columns than those that the user had changed.
      this.#inspect();
    } else {
      this.#show(found);
    }
  }

  /** @param {Inspection} found */
  #show(found) {
    const { problem, exists, rows = 0, badCount, eventTime, preview, notices } = found;
    const { into, table } = this.#parameters;
    const plan = exists
      ? `${counted(rows, "row")} will be added to the existing table ${into}.${table}, read as its columns’ types.`
      : `The table ${into}.${table} will be created with ${counted(rows, "row")}${eventTime ? `, in the order of ${eventTime}` : ""}.`;
    fill(
      this.#verdict,
      problem ? failure(problem) : html("p", {}, html("b", {}, plan)),
      notices.map((notice) => html("p", { class: "muted" }, notice)),
      !problem && badCount > 0 && checkbox(this.#leaveOut, `Leave out the ${counted(badCount, "bad row")} below`),
    );
    fill(
      this.#findings,
      badCount > 0 && badRows(found),
      preview && rows > 0 && card("Preview", null, grid(Result.of(preview)).element),
    );
    this.#options.element.open ||= /input_format|format_csv|[Ff]ormat/.test(problem ?? "");
    if (!problem) {
      this.#found = found;
      this.#action.hidden = false;
    }
  }

  #act() {
    if (this.isImporting) {
      this.#isCancelled = true;
    } else if (this.#found?.badCount && !this.#leaveOut.checked) {
      this.#progress.textContent =
        "Nothing was imported. Agree to leave the bad rows out, or change the types or the file.";
      this.#leaveOut.focus();
    } else if (this.#found) {
      this.#import(this.#found);
    }
  }

  /** @param {boolean} isImporting */
  #setImporting(isImporting) {
    this.isImporting = this.#choices.disabled = this.#columns.element.inert = this.#leaveOut.disabled = isImporting;
    this.#check.disabled = isImporting;
    this.#isCancelled = false;
    this.#action.textContent = isImporting ? "Cancel" : "Import";
  }

  /** @param {Inspection} found */
  async #import({ exists, badCount, rows: total = 0 }) {
    const parameters = { ...this.#parameters, exists: String(exists), leave_out: String(badCount) };
    const ended = new AbortController();
    this.#setImporting(true);
    this.#progress.textContent = "Importing…";
    /** @type {Promise<{ rows: number }>} */
    const outcome = this.#client.call("import/run", parameters);
    // Cancel leaves the request open, since only its answer tells whether the commit came first.
    repeat(POLL_MILLISECONDS, ended.signal, async () => {
      const asked = { upload: this.#upload, ...(this.#isCancelled && { cancel: "1" }) };
      const read = Math.min(await this.#client.call("import/progress", asked).catch(() => 0), total);
      if (!ended.signal.aborted) {
        const text = this.#isCancelled
          ? "Cancelling…"
          : read === 0
            ? "Starting…"
            : `Read ${whole(read)} of ${counted(total, "row")}`;
        fill(this.#progress, text, meter(read / total));
      }
    });
    try {
      this.#done((await outcome).rows, badCount);
    } catch (error) {
      this.#failed(error);
    }
    ended.abort();
    this.#setImporting(false);
  }

  /** @param {unknown} error */
  #failed(error) {
    const isKnown = error instanceof SqlError && !error.code.startsWith("UNKNOWN_STATUS");
    if (isKnown && error.code === "QUERY_WAS_CANCELLED") {
      this.#progress.textContent = "Cancelled. Nothing was imported.";
    } else {
      const state = isKnown
        ? "The import failed, and stored nothing."
        : "Either all rows arrived or none did: look at the table before you try again.";
      fill(this.#progress, failure(`${state} ${failure(error).textContent}`));
    }
  }

  /**
   * @param {number} rows
   * @param {number} badCount
   */
  #done(rows, badCount) {
    const { into, table } = this.#parameters;
    const link = html("a", { href: address("tables", into, table) }, `${into}.${table}`);
    const rest = badCount > 0 ? `, and left out ${counted(badCount, "bad row")}.` : ".";
    const bad = this.#findings.querySelector('[aria-label="Bad rows"]');
    fill(
      this.element,
      card("Imported", null, html("p", { class: "padded" }, `Wrote ${counted(rows, "row")} to `, link, rest)),
      bad,
    );
    link.focus();
  }
}
