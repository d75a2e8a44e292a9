// The editor with its tabs, and under it what the current tab's statements gave and what they skipped.
import { TimeRange, usesRange } from "../dashboard/range.js";
import { savedItems } from "../saved/items.js";
import { address } from "../ui/address.js";
import { confirm } from "../ui/confirm.js";
import { button, fill, html } from "../ui/dom.js";
import { cut } from "../ui/figures.js";
import { failure, load } from "../ui/panels.js";
import { followTables } from "../ui/table-list.js";
import { keepDrafts } from "./draft.js";
import { Editor } from "./editor.js";
import { recentList, recentQueries } from "./recent.js";
import { linkTo, saveTab, savedList } from "./saving.js";
import { Session } from "./session.js";
import { Tab } from "./tab.js";
import { Tabs } from "./tabs.js";
import { Vocabulary } from "./vocabulary.js";

/** @import { Client } from "../sql/client.js" */
/** @import { Statement } from "../sql/statements.js" */

const RUN_KEYS = navigator.userAgent.includes("Mac") ? "⌘ Enter" : "Ctrl Enter";

/**
 * Rows may look like SQL, so the user says where they end if the text does not.
 * @param {Statement[]} script
 */
async function agreesWithEnds(script) {
  const doubts = script.flatMap(({ doubtfulRest }) => doubtfulRest ?? []);
  return (
    doubts.length === 0 ||
    confirm(
      "Do the rows end here?",
      "They end here",
      html("p", {}, "This follows the rows of an INSERT, and would not be inserted:"),
      doubts.slice(0, 5).map((rest) => html("pre", { class: "statement" }, cut(rest.trim(), 200))),
      html(
        "p",
        { class: "muted" },
        "If it is more rows, cancel, and take out the line that comes before it. If it is SQL, a line with only ; and then an empty line end the rows without this question.",
      ),
    )
  );
}

export class QueryPage {
  #client;
  #session;
  #vocabulary = new Vocabulary();
  #tabs = new Tabs(
    (title) => this.#newTab(title),
    (tab) => this.#show(tab),
  );
  /** @type {AbortController | null} */
  #busy = null;
  #runButton = button("", "primary", () => (this.#busy ? this.#busy.abort() : this.#runChosen()));
  #range = new TimeRange([], () => this.#runChosen());
  #editing = html("section", { class: "card editing", "aria-label": "Editor" });
  #main = html("main", { tabindex: -1 });
  #isNew = true;
  #visit = AbortSignal.abort();
  #listing = new AbortController();
  #tables = html("nav", { "aria-label": "Tables" });
  #saved = html("nav", { "aria-label": "Saved queries" });
  #recent = html("div");

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#session = new Session(client);
    this.element = html(
      "div",
      { class: "page" },
      this.#main,
      html("aside", {}, this.#saved, this.#tables, this.#recent),
    );
    this.element.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.defaultPrevented) {
        this.#busy?.abort();
      } else if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        this.#save();
      }
    });
    this.#restoreTabs();
    this.#vocabulary.learnLanguage(client).then(
      () => this.#tabs.all.forEach(({ editor }) => editor.setKeywords(this.#vocabulary.keywords)),
      (error) => fill(this.#tabs.current.problem, failure(error)),
    );
  }

  #restoreTabs() {
    const tabs = this.#tabs;
    const drafts = keepDrafts(this.#client.user, () =>
      tabs.all.map((tab) => ({
        title: tab.title,
        sql: tab.editor.text,
        saved: tab.saved,
        isCurrent: tab === tabs.current,
      })),
    );
    for (const { title, sql, saved } of drafts) {
      const tab = tabs.add(title);
      if (saved) {
        tab.adopt(saved);
      }
      tab.editor.text = sql;
    }
    tabs.choose(tabs.all[drafts.findIndex(({ isCurrent }) => isCurrent)] ?? tabs.add());
  }

  /** @param {string} title */
  #newTab(title) {
    const editor = new Editor(
      this.#vocabulary,
      () => this.#runChosen(),
      () => this.#drawState(),
    );
    /** @type {Tab} */
    const tab = new Tab(title, editor, this.#session, (status, work) => this.#occupy(tab, status, work));
    return tab;
  }

  /** @param {Tab} tab */
  #show(tab) {
    const tools = html(
      "div",
      { class: "inline" },
      button("Save", "quiet", () => this.#save()),
      button("Link", "quiet", () => this.#attempt(linkTo)),
    );
    const footer = html("footer", {}, this.#runButton, html("div", { class: "grow" }, tab.status), tab.glance, tools);
    fill(this.#editing, this.#tabs.element, tab.editor.element, this.#range.element, footer);
    fill(this.#main, this.#editing, tab.results);
    this.#drawState();
    tab.editor.focus();
  }

  #drawState() {
    const { current, running } = this.#tabs;
    this.#tabs.draw();
    this.#range.element.hidden = !usesRange(current.editor.text);
    this.#runButton.className = running ? "run" : "run primary";
    fill(
      this.#runButton,
      !running ? "Run" : running === current ? "Cancel" : `Cancel “${cut(running.title, 20)}”`,
      html("kbd", { "aria-hidden": "true" }, running ? "Esc" : RUN_KEYS),
    );
  }

  /**
   * @param {AbortSignal} visit ends when another page is shown
   * @param {string[]} names `saved` and an id, or `sql` and a text, for a link
   */
  enter(visit, [kind, value]) {
    this.#visit = visit;
    this.#tabs.current.editor.focus();
    if (value !== undefined) {
      this.#isNew = false;
      // Or else a reload would open it once more.
      history.replaceState(null, "", address("query"));
      this.#attempt(() => (kind === "saved" ? this.#openSaved(value) : this.#open(value)));
    }
    this.#refresh();
  }

  /**
   * Shows a text without running it, and without replacing another.
   * @param {string} sql
   */
  #open(sql) {
    const tabs = this.#tabs;
    const isFree = !tabs.current.saved && !tabs.current.isUnsaved && tabs.current !== tabs.running;
    const tab = isFree ? tabs.current : tabs.add();
    tab.editor.text = sql;
    tab.status.textContent = "Nothing has run yet.";
    tab.editor.focus();
    return tab;
  }

  /** @param {string} id */
  async #openSaved(id) {
    const saved = (await savedItems(this.#client)).queries.find((query) => query.id === id);
    if (!saved) {
      throw new Error("That query was deleted, or is not shared with you.");
    }
    const open = this.#tabs.all.find(
      (tab) => tab.saved?.id === id && (tab.saved.revision === saved.revision || !tab.isUnsaved),
    );
    const tab = open ?? this.#open(saved.content.sql);
    if (tab.saved?.revision !== saved.revision) {
      tab.adopt(saved);
      tab.editor.text = saved.content.sql;
    }
    if (saved.content.database !== this.#session.database) {
      tab.status.textContent = `It was saved in the database ${saved.content.database}, and ${this.#session.database} is in use.`;
    }
    this.#tabs.choose(tab);
  }

  #save() {
    this.#attempt(async (tab) => {
      await saveTab(tab, this.#session);
      this.#drawState();
      this.#refresh();
    });
  }

  /** @param {(tab: Tab) => unknown} work */
  async #attempt(work) {
    const tab = this.#tabs.current;
    fill(tab.problem);
    try {
      await work(tab);
    } catch (error) {
      fill(tab.problem, failure(error));
    }
  }

  #refresh() {
    // The list of tables says why, if the catalog cannot be read.
    const learnt = this.#vocabulary.learnTables(this.#client).catch(() => {});
    this.#listing.abort();
    this.#listing = new AbortController();
    const listing = AbortSignal.any([this.#visit, this.#listing.signal]);
    learnt.then(() => followTables(this.#tables, this.#client.until(listing)));
    load(
      this.#saved,
      savedItems(this.#client).then(({ queries }) => savedList(queries, this.#client.user)),
    );
    load(
      this.#recent,
      recentQueries(this.#client).then((queries) => {
        // Without a draft, the editor opens on the latest query.
        const { editor } = this.#tabs.current;
        if (this.#isNew && this.#tabs.all.length === 1 && !editor.text) {
          editor.text = queries[0] ?? "";
        }
        this.#isNew = false;
        return recentList(queries, (sql) => this.#open(sql));
      }),
    );
  }

  /**
   * The tabs share a session, so one thing runs at a time, and the button cancels it.
   * @param {Tab} tab
   * @param {string} status
   * @param {(signal: AbortSignal) => Promise<void>} work
   */
  async #occupy(tab, status, work) {
    if (this.#tabs.running) {
      if (this.#tabs.running !== tab) {
        tab.status.textContent = `Not run, since “${this.#tabs.running.title}” was running.`;
      }
      return;
    }
    const busy = (this.#busy = new AbortController());
    this.#tabs.running = tab;
    this.#drawState();
    tab.status.textContent = status;
    fill(tab.problem);
    try {
      await work(busy.signal);
    } catch (error) {
      tab.status.textContent = busy.signal.aborted ? "Cancelled" : "Failed";
      fill(tab.problem, !busy.signal.aborted && failure(error));
    }
    this.#busy = this.#tabs.running = null;
    this.#drawState();
  }

  #runChosen() {
    const tab = this.#tabs.current;
    const script = tab.editor.chosen();
    if (script.length > 0) {
      this.#occupy(tab, "Running…", async (signal) => {
        if (!(await agreesWithEnds(script))) {
          tab.status.textContent = "Nothing has run.";
          return;
        }
        const range = script.some(({ sql }) => usesRange(sql)) ? await this.#range.parameters(this.#client) : {};
        await tab.run(script, (sql) => (usesRange(sql) ? range : {}), signal);
        if (script.some(({ verb }) => verb === "USE" || verb === "ROLLBACK")) {
          await this.#session.learnDatabase();
        }
        this.#refresh();
      });
    }
  }
}
