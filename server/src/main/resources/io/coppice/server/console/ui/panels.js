// The pieces that all pages are made of.
import { button, fill, html } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * @param {string} title
 * @param {Child} tools what stands beside the title
 * @param {Child[]} body
 */
export function card(title, tools, ...body) {
  return html(
    "section",
    { class: "card", "aria-label": title },
    html("header", {}, html("h2", {}, title), tools),
    ...body,
  );
}

/**
 * @param {string} title
 * @param {Child[]} help
 */
export function empty(title, ...help) {
  return html(
    "div",
    { class: "empty" },
    html("strong", {}, title),
    ...help.map((line) => (typeof line === "string" ? html("p", {}, line) : line)),
  );
}

/** @param {unknown} error */
export function failure(error) {
  return html("p", { class: "failure", role: "alert" }, error instanceof Error ? error.message : String(error));
}

/** @param {unknown} error why a page could not be brought up to date */
export const outOfDate = (error) => failure(`This page is out of date. ${failure(error).textContent}`);

/** @type {WeakMap<Element, Promise<Child>>} */
const latest = new WeakMap();

/**
 * Shows what a promise gives, or its error, unless the place has since been given another.
 * @template {HTMLElement} E
 * @param {E} place
 * @param {Promise<Child>} content
 */
export function load(place, content) {
  latest.set(place, content);
  place.ariaBusy = "true";
  content.catch(failure).then((child) => {
    if (latest.get(place) === content) {
      fill(place, child);
      place.ariaBusy = null;
    }
  });
  return place;
}

/**
 * Repeats some work, with a pause between, until the signal. It rests while the tab is hidden.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} work
 */
export async function repeat(milliseconds, signal, work) {
  for (let first = true; !signal.aborted; first = false) {
    if (first || !document.hidden) {
      await work();
    }
    await pause(milliseconds);
  }
}

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Buttons of which one is pressed, at first the one at `first`.
 * @param {string} label
 * @param {string[]} options
 * @param {(index: number) => void} choose
 * @param {number} first
 */
export function choice(label, options, choose, first = 0) {
  const buttons = options.map((option, index) =>
    button(option, "", () => {
      press(index);
      choose(index);
    }),
  );
  /** @param {number} chosen */
  const press = (chosen) => buttons.forEach((each, index) => (each.ariaPressed = String(index === chosen)));
  press(first);
  return html("div", { class: "choice", role: "group", "aria-label": label }, buttons);
}

/**
 * @param {string[]} heads one that starts with `>` is over numbers
 * @param {Child[][]} rows
 */
export function listing(heads, rows) {
  const look = heads.map((head) => ({ class: head.startsWith(">") ? "number" : undefined }));
  return html(
    "div",
    { class: "listing", tabindex: 0 },
    html(
      "table",
      {},
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          heads.map((head, i) => html("th", look[i], head.replace(/^>/, ""))),
        ),
      ),
      html(
        "tbody",
        {},
        rows.map((cells) =>
          html(
            "tr",
            {},
            cells.map((cell, i) => html("td", look[i], cell)),
          ),
        ),
      ),
    ),
  );
}

/** @param {[label: string, value: string][]} pairs */
export function facts(pairs) {
  return html(
    "dl",
    { class: "facts" },
    pairs.map(([label, value]) => html("div", {}, html("dt", {}, label), html("dd", {}, value))),
  );
}

/** @param {number} share from 0 to 1 */
export function meter(share) {
  return html("span", { class: "meter", "aria-hidden": "true", "--share": Math.min(share || 0, 1) });
}

/**
 * @param {string} text
 * @param {"good" | "busy" | "bad" | "plain"} tone
 */
export function badge(text, tone) {
  return html("span", { class: `badge ${tone}` }, text);
}

/** @param {string | null} value */
export function stored(value) {
  return value === null ? html("span", { class: "null" }, "NULL") : value;
}
