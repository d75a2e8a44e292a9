// One tab of the Query page: its text, and what its last run gave.
import { skippingMaps } from "../map/cards.js";
import { introduction } from "../map/introduction.js";
import { SqlError } from "../sql/client.js";
import { fill, html } from "../ui/dom.js";
import { bytes, counted, cut, duration } from "../ui/figures.js";
import { empty, failure } from "../ui/panels.js";
import { download } from "./download.js";
import { ResultView } from "./result-view.js";
import { Run } from "./run.js";

/** @import { Item, SavedQuery } from "../saved/items.js" */
/** @import { Statement } from "../sql/statements.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Choices } from "./result-view.js" */
/** @import { Session } from "./session.js" */
/** @typedef {(status: string, work: (signal: AbortSignal) => Promise<void>) => void} Occupy */

/** Once a script's results hold this many characters, the later ones show only a few rows. */
const MOST_CHARACTERS = 128_000_000;
const FEW_ROWS = 1000;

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

export class Tab {
  /** @type {Item<SavedQuery> | null} */
  saved = null;
  /** @type {Choices} */
  choices = { view: "Table", charts: new Map() };
  status = html("span", { class: "muted", role: "status" }, "Runs the selection, or the statement at the cursor.");
  glance = html("div");
  problem = html("div");
  #output = html(
    "div",
    { class: "stack" },
    empty(
      "Run a query to see what it skips",
      "Its rows appear here, with a map of each part and granule: skipped, answered from statistics, read, or read in vain.",
    ),
  );
  #maps = html("div", { class: "stack" });
  results = [this.problem, this.#output, this.#maps];
  #session;
  #occupy;

  /**
   * @param {string} title
   * @param {Editor} editor
   * @param {Session} session
   * @param {Occupy} occupy
   */
  constructor(title, editor, session, occupy) {
    this.title = title;
    this.editor = editor;
    this.#session = session;
    this.#occupy = occupy;
  }

  /** Whether closing it would lose text. */
  get isUnsaved() {
    return this.editor.text.trim() !== (this.saved?.content.sql ?? "").trim();
  }

  /** @param {Item<SavedQuery>} saved */
  adopt(saved) {
    this.saved = saved;
    this.title = saved.content.name;
    this.choices.view = saved.content.view;
    saved.content.charts.forEach(([columns, reading]) => this.choices.charts.set(columns, reading));
  }

  /**
   * Runs statements until one fails.
   * @param {Statement[]} script
   * @param {(sql: string) => Record<string, string>} parametersOf
   * @param {AbortSignal} signal
   */
  async run(script, parametersOf, signal) {
    this.editor.tidy();
    [this.#output, this.#maps, this.glance].forEach((place) => fill(place));
    let characters = 0;
    for (const [i, statement] of script.entries()) {
      const run = new Run(this.#session, statement.sql, parametersOf(statement.sql));
      if (characters > MOST_CHARACTERS) {
        run.result.mostRows = FEW_ROWS;
      }
      const outcome = html("span", { class: "muted" }, "Running…");
      if (script.length > 1) {
        const text = html("code", {}, cut(statement.sql, 160));
        this.#output.append(html("p", { class: "step" }, html("b", {}, String(i + 1)), text, outcome));
      }
      await this.#execute(run, script.length > 1 ? `Result ${i + 1}` : "Result", signal);
      characters += run.result.characters;
      outcome.textContent = summary(run);
      const left = script.length - i - 1;
      const isLast = left === 0 || run.error || signal.aborted;
      if (isLast) {
        await this.#end(run, statement);
        const rest = left > 0 ? ` · ${counted(left, "later statement")} did not run` : "";
        this.status.textContent = summary(run) + rest;
        return;
      }
    }
  }

  /**
   * @param {Run} run
   * @param {string} title
   * @param {AbortSignal} signal
   */
  async #execute(run, title, signal) {
    /** @type {ResultView | undefined} */
    let view;
    const showRows = () => {
      if (!view && (run.result.types.length > 0 || run.result.plain)) {
        view = new ResultView(title, run.result, this.choices, (kind) =>
          this.#occupy("Downloading…", async (stop) => {
            await download(run, kind, stop);
            this.status.textContent = summary(run);
          }),
        );
        this.#output.append(view.element);
      }
      view?.draw();
    };
    await run.execute(signal, showRows, (seconds, rowsRead) => {
      this.status.textContent = `Running for ${duration(seconds)} · read ${counted(rowsRead, "row")}`;
    });
  }

  /**
   * @param {Run} run
   * @param {Statement} statement
   */
  async #end(run, statement) {
    if (!run.error) {
      const { cards, glance } = await skippingMaps(this.#session.client, run.id);
      fill(this.#maps, cards.length > 0 && introduction(), cards);
      fill(this.glance, glance);
    } else if (!(run.error instanceof SqlError && this.editor.markError(statement, run.error))) {
      fill(this.problem, failure(run.error));
    }
  }
}
