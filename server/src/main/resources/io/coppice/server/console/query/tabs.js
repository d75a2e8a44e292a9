// The row of tabs above the editor.
import { confirm } from "../ui/confirm.js";
import { button, html, refill } from "../ui/dom.js";

/** @import { Tab } from "./tab.js" */

export class Tabs {
  /** @type {Tab[]} */
  all = [];
  /** @type {Tab | null} */
  running = null;
  element = html("nav", { class: "tabs", "aria-label": "Tabs" });
  #index = 0;
  #make;
  #show;

  /**
   * @param {(title: string) => Tab} make
   * @param {(tab: Tab) => void} show
   */
  constructor(make, show) {
    this.#make = make;
    this.#show = show;
  }

  get current() {
    return this.all[this.#index];
  }

  /** @param {string} [title] */
  add(title) {
    let number = 1;
    while (this.all.some((tab) => tab.title === `Query ${number}`)) {
      number++;
    }
    const tab = this.#make(title ?? `Query ${number}`);
    this.all.push(tab);
    this.choose(tab);
    return tab;
  }

  /** @param {Tab} tab */
  choose(tab) {
    this.#index = this.all.indexOf(tab);
    this.draw();
    this.#show(tab);
  }

  /** @param {Tab} tab */
  async #close(tab) {
    if (
      tab.isUnsaved &&
      !(await confirm(`Close “${tab.title}”?`, "Close it", html("p", {}, "Its text is not saved.")))
    ) {
      return;
    }
    const { current } = this;
    this.all = this.all.filter((other) => other !== tab);
    if (this.all.length === 0) {
      this.add();
    } else {
      this.choose(current === tab ? this.all[Math.min(this.#index, this.all.length - 1)] : current);
    }
  }

  draw() {
    const tabs = this.all.map((tab, i) => {
      const open = button(tab.title, "quiet", () => this.choose(tab));
      const close = button("×", "quiet", () => this.#close(tab));
      const state = tab === this.running ? "running" : tab.saved && tab.isUnsaved && "changed";
      open.ariaPressed = String(tab === this.current);
      open.title = tab.title;
      open.dataset.id = `open ${i}`;
      close.dataset.id = `close ${i}`;
      close.ariaLabel = `Close ${tab.title}`;
      close.disabled = tab === this.running;
      return html("span", {}, open, state && html("small", { class: "muted" }, state), close);
    });
    const add = button("+", "quiet", () => this.add());
    add.ariaLabel = add.title = "New tab";
    add.dataset.id = "add";
    refill(this.element, tabs, add);
  }
}
