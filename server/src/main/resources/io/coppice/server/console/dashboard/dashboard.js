// One dashboard: saved queries under one time range.
import { askName, showLink } from "../saved/dialogs.js";
import { isConflict, remove, save, savedItems } from "../saved/items.js";
import { address } from "../ui/address.js";
import { ask, confirm } from "../ui/confirm.js";
import { button, fill, html, refill } from "../ui/dom.js";
import { field, select } from "../ui/forms.js";
import { card, empty, failure, load } from "../ui/panels.js";
import { TimeRange } from "./range.js";
import { tileContent } from "./tile.js";

/** @import { Item, SavedDashboard, SavedQuery } from "../saved/items.js" */
/** @import { Client } from "../sql/client.js" */

const MOST_TILES = 24;

export class Dashboard {
  #client;
  #item;
  #problem;
  #showList;
  #range;
  #asOf;
  #head = html("header", { class: "heading" });
  #tiles = html("div", { class: "tiles" });
  /** @type {Item<SavedQuery>[]} */
  #queries = [];
  #drawing = new AbortController();

  /**
   * @param {Client} client
   * @param {Item<SavedDashboard>} item
   * @param {string[]} times
   * @param {HTMLElement} problem
   * @param {(dashboards: Item<SavedDashboard>[], current: string) => void} showList
   */
  constructor(client, item, times, problem, showList) {
    this.#client = client;
    this.#item = item;
    this.#problem = problem;
    this.#showList = showList;
    this.#asOf = html("input", { value: times[3] ?? "", placeholder: "now" });
    const refresh = () => this.#change(async () => {});
    this.#range = new TimeRange(times, refresh, field("As of", this.#asOf), html("button", {}, "Refresh"));
    this.#range.onSpan(refresh);
    this.elements = [this.#head, this.#range.element, this.#tiles];
    refresh();
  }

  get #place() {
    return address("dashboards", this.#item.id, ...this.#range.names, this.#asOf.value.trim());
  }

  /**
   * Does something, and then shows what the server has.
   * @param {() => Promise<unknown>} work
   */
  async #change(work) {
    fill(this.#problem);
    /** @param {unknown} error */
    const report = (error) => {
      const cause = failure(error).textContent;
      const advice = isConflict(error) ? ". Your change was not made, and the page now shows the latest." : "";
      fill(this.#problem, failure(`${cause}${advice}`));
    };
    await work().catch(report);
    if (!this.#client.signal.aborted) {
      await this.#draw().catch(report);
    }
  }

  async #draw() {
    this.#drawing.abort();
    const { signal } = (this.#drawing = new AbortController());
    history.replaceState(null, "", this.#place);
    const { queries, dashboards } = await savedItems(this.#client);
    if (signal.aborted) {
      return;
    }
    const latest = dashboards.find(({ id }) => id === this.#item.id);
    this.#showList(dashboards, this.#item.id);
    if (!latest) {
      this.elements.forEach((element) => element.remove());
      throw new Error("This dashboard was deleted, or is no longer shared with you.");
    }
    [this.#item, this.#queries] = [latest, queries];
    this.#drawHead();
    const client = this.#client.until(AbortSignal.any([this.#client.signal, signal]));
    const asOf = this.#asOf.value.trim();
    /** @type {Record<string, string>} */
    const settings = asOf ? { as_of: asOf } : {};
    const range = this.#range.parameters(client, settings);
    const tiles = latest.content.tiles.slice(0, MOST_TILES).map((id, i) => {
      const query = queries.find((each) => each.id === id);
      const body = html("div", {}, empty(query ? "Running…" : "It was deleted, or is not shared with you."));
      if (query) {
        // The page says once what is wrong with the range.
        const content = range.then(
          (given) => tileContent(client, query.content, given, settings),
          () => empty("Not run"),
        );
        load(body, content);
      }
      return card(query?.content.name ?? "A missing query", this.#tileTools(i, query), body);
    });
    refill(
      this.#tiles,
      tiles.length > 0 ? tiles : empty("No charts yet", "Save a query on the Query page, and add it."),
    );
    await range.catch((error) => signal.aborted || Promise.reject(error));
  }

  get #isOwn() {
    return this.#item.owner === this.#client.user;
  }

  /**
   * A button that keeps the focus when the page is drawn again.
   * @param {string} label
   * @param {() => unknown} act
   */
  #tool(label, act, id = label) {
    const tool = button(label, "quiet", act);
    tool.dataset.id = id;
    return tool;
  }

  #drawHead() {
    const { owner, shared, content } = this.#item;
    const meaning = shared
      ? "It has this time range. Whoever opens it sees the rows that their own rights allow."
      : "Only you can open it. To let others, share the dashboard under Settings.";
    refill(
      this.#head,
      html("h1", { class: "grow" }, content.name, html("small", {}, this.#isOwn ? shared && "shared" : `by ${owner}`)),
      this.#isOwn && [this.#tool("Add a chart", () => this.#add()), this.#tool("Settings", () => this.#settings())],
      this.#tool("Link", () => showLink(this.#place, meaning)),
    );
  }

  /**
   * @param {number} i
   * @param {Item<SavedQuery>} [query]
   */
  #tileTools(i, query) {
    const { tiles } = this.#item.content;
    const earlier = () => this.#setTiles(tiles.with(i - 1, tiles[i]).with(i, tiles[i - 1]));
    const share = () => query && this.#change(() => save(this.#client, query.content, true, query));
    return html(
      "div",
      { class: "inline end" },
      query && html("a", { href: address("query", "saved", query.id) }, "Query"),
      this.#isOwn && [
        this.#item.shared && query?.shared === false && this.#tool("Others cannot see it: share", share),
        i > 0 && this.#tool("Move up", earlier, `up ${tiles[i]}`),
        this.#tool("Remove", () => this.#setTiles(tiles.toSpliced(i, 1)), `remove ${i}`),
      ],
    );
  }

  /** @param {string[]} tiles */
  #setTiles(tiles) {
    const item = this.#item;
    this.#change(async () => {
      if (tiles.length > MOST_TILES) {
        throw new Error(`A dashboard holds ${MOST_TILES} charts. Remove one, or make another dashboard.`);
      }
      await save(this.#client, { ...item.content, tiles }, item.shared, item);
    });
  }

  async #add() {
    const { tiles } = this.#item.content;
    const others = this.#queries.filter(({ id }) => !tiles.includes(id));
    const chosen = select(
      others.map(({ id, owner, content }) => [id, content.name + (owner === this.#client.user ? "" : ` (${owner})`)]),
    );
    const none = html("p", {}, "There is no other saved query. Save one on the Query page first.");
    if (
      await (others.length > 0
        ? ask("Add a chart", ["Add"], field("Saved query", chosen))
        : ask("Add a chart", [], none))
    ) {
      this.#setTiles([...tiles, chosen.value]);
    }
  }

  async #settings() {
    const item = this.#item;
    const now = { name: item.content.name, shared: item.shared };
    const { action, name, shared } = await askName("The dashboard", now, ["Save", "Delete"]);
    if (action === "Save") {
      this.#change(() => save(this.#client, { ...item.content, name }, shared, item));
    } else if (action && (await confirm(`Delete “${now.name}”?`, "Delete", html("p", {}, "Its queries stay saved.")))) {
      remove(this.#client, item).then(
        () => (location.hash = address("dashboards")),
        (error) => this.#change(() => Promise.reject(error)),
      );
    }
  }
}
