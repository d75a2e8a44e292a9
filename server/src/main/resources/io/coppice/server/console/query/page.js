// The editor, and under it what the last statement gave and what it skipped.
import { skippingMaps } from "../map/cards.js";
import { SqlError } from "../sql/client.js";
import { button, fill, html } from "../ui/dom.js";
import { bytes, counted, duration } from "../ui/figures.js";
import { empty, failure, load } from "../ui/panels.js";
import { followTables } from "../ui/table-list.js";
import { download } from "./download.js";
import { keepDraft } from "./draft.js";
import { Editor } from "./editor.js";
import { recentList, recentQueries } from "./recent.js";
import { ResultView } from "./result-view.js";
import { Run } from "./run.js";
import { Session } from "./session.js";
import { Vocabulary } from "./vocabulary.js";

/** @import { Choices } from "./result-view.js" */
/** @import { Client } from "../sql/client.js" */
/** @import { Statement } from "../sql/statements.js" */

const RUN_KEYS = navigator.userAgent.includes("Mac") ? "⌘ Enter" : "Ctrl Enter";

/** @param {Run} run */
function summary({ cancelled, error, logged, result }) {
  const end = error ? "Failed" : cancelled ? "Cancelled" : result.isCut ? "Stopped" : "Done";
  if (!logged) {
    return end;
  }
  return [
    `${end} ${end === "Done" ? "in" : "after"} ${duration(logged.query_duration_ms / 1000)}`,
    `read ${counted(logged.read_rows, "row")}, ${bytes(logged.read_bytes)}`,
    ...(logged.written_rows > 0 ? [`wrote ${counted(logged.written_rows, "row")}`] : []),
  ].join(" · ");
}

export class QueryPage {
  #client;
  #session;
  #vocabulary = new Vocabulary();
  #editor = new Editor(this.#vocabulary, () => this.#runChosen());
  /** @type {AbortController | null} */
  #busy = null;
  #runButton = button("", "primary", () => (this.#busy ? this.#busy.abort() : this.#runChosen()));
  #status = html(
    "span",
    { class: "muted grow", role: "status" },
    "Runs the selection, or the statement at the cursor.",
  );
  #isNew = true;
  #visit = AbortSignal.abort();
  #listing = new AbortController();
  /** @type {Choices} */
  #choices = { view: "Table", charts: new Map() };
  #glance = html("div");
  #tables = html("nav", { "aria-label": "Tables" });
  #recent = html("div");
  #problem = html("div");
  #output = html(
    "div",
    {},
    empty(
      "Run a query to see what it skips",
      "Its rows appear here, with a map of each part and granule: skipped, answered from statistics, read, or read in vain.",
    ),
  );
  #maps = html("div", { class: "stack" });

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#session = new Session(client);
    const editing = html(
      "section",
      { class: "card editing", "aria-label": "Editor" },
      this.#editor.element,
      html("footer", {}, this.#runButton, this.#status, this.#glance),
    );
    const main = html("main", {}, editing, this.#problem, this.#output, this.#maps);
    this.element = html("div", { class: "page" }, main, html("aside", {}, this.#tables, this.#recent));
    this.element.addEventListener(
      "keydown",
      (event) => event.key === "Escape" && !event.defaultPrevented && this.#busy?.abort(),
    );
    this.#setBusy(null);
    this.#vocabulary.learnLanguage(client).then(
      () => this.#editor.setKeywords(this.#vocabulary.keywords),
      (error) => fill(this.#problem, failure(error)),
    );
    keepDraft(client.user, this.#editor);
  }

  /** @param {AbortSignal} visit ends when another page is shown */
  enter(visit) {
    this.#visit = visit;
    this.#editor.focus();
    this.#refresh();
  }

  #refresh() {
    /** @param {string} sql */
    const pick = (sql) => {
      this.#editor.text = sql;
      this.#editor.focus();
    };
    // The list of tables says why, if the catalog cannot be read.
    const learnt = this.#vocabulary.learnTables(this.#client).catch(() => {});
    this.#listing.abort();
    this.#listing = new AbortController();
    const listing = AbortSignal.any([this.#visit, this.#listing.signal]);
    learnt.then(() => followTables(this.#tables, this.#client.until(listing)));
    load(
      this.#recent,
      recentQueries(this.#client).then((queries) => {
        // Without a draft, the editor opens on the latest query.
        if (this.#isNew && !this.#editor.text) {
          this.#editor.text = queries[0] ?? "";
        }
        this.#isNew = false;
        return recentList(queries, pick);
      }),
    );
  }

  /** @param {AbortController | null} busy */
  #setBusy(busy) {
    this.#busy = busy;
    this.#runButton.className = busy ? "run" : "run primary";
    fill(this.#runButton, busy ? "Cancel" : "Run", html("kbd", { "aria-hidden": "true" }, busy ? "Esc" : RUN_KEYS));
  }

  /**
   * One thing runs at a time, and the button cancels it.
   * @param {string} status
   * @param {(signal: AbortSignal) => Promise<void>} work
   */
  async #occupy(status, work) {
    if (this.#busy) {
      return;
    }
    const busy = new AbortController();
    this.#setBusy(busy);
    this.#status.textContent = status;
    fill(this.#problem);
    try {
      await work(busy.signal);
    } catch (error) {
      this.#status.textContent = busy.signal.aborted ? "Cancelled" : "Failed";
      fill(this.#problem, !busy.signal.aborted && failure(error));
    }
    this.#setBusy(null);
  }

  #runChosen() {
    const chosen = this.#editor.chosen();
    if (chosen.length > 0) {
      this.#occupy("Running…", async (signal) => {
        this.#editor.tidy();
        for (const statement of chosen) {
          if (!(await this.#run(statement, signal))) {
            break;
          }
        }
        this.#refresh();
      });
    }
  }

  /**
   * @param {Statement} statement
   * @param {AbortSignal} signal
   * @returns {Promise<boolean>} whether to go on with the next
   */
  async #run(statement, signal) {
    const run = new Run(this.#session, statement.sql);
    /** @type {ResultView | undefined} */
    let view;
    const showRows = () => {
      if (!view && (run.result.types.length > 0 || run.result.plain)) {
        view = new ResultView(run.result, this.#choices, (kind) =>
          this.#occupy("Downloading…", async (stop) => {
            await download(this.#session, run.sql, kind, stop);
            this.#status.textContent = summary(run);
          }),
        );
        fill(this.#output, view.element);
      }
      view?.draw();
    };
    fill(this.#output);
    fill(this.#maps);
    fill(this.#glance);
    await run.execute(signal, showRows, (seconds, rowsRead) => {
      this.#status.textContent = `Running for ${duration(seconds)} · read ${counted(rowsRead, "row")}`;
    });
    if (!run.error) {
      const { cards, glance } = await skippingMaps(this.#client, run.id);
      fill(this.#maps, cards);
      fill(this.#glance, glance);
    } else if (!(run.error instanceof SqlError && this.#editor.markError(statement, run.error))) {
      fill(this.#problem, failure(run.error));
    }
    this.#status.textContent = summary(run);
    return !run.error && !run.cancelled;
  }
}
