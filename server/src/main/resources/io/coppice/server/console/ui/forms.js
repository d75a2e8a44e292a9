// The pieces of forms.
import { button, html } from "./dom.js";

/** @import { Child } from "./dom.js" */

const KEPT_MILLISECONDS = 60_000;

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  control.ariaLabel = label;
  return html("label", { class: "field" }, label, control, hint && html("small", { class: "muted" }, hint));
}

/**
 * @param {HTMLInputElement} box
 * @param {Child} label
 */
export const checkbox = (box, label) => html("label", { class: "check" }, box, html("span", {}, label));

/**
 * @param {[value: string, title: string][]} options
 * @param {string} [chosen]
 */
export function select(options, chosen) {
  return html(
    "select",
    {},
    options.map(([value, title]) => html("option", { value, selected: value === chosen }, title)),
  );
}

/**
 * A form that is never sent anywhere.
 * @param {string} look
 * @param {() => unknown} submit
 * @param {Child[]} children
 */
export function form(look, submit, ...children) {
  const element = html("form", { class: look }, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return element;
}

/** @param {HTMLInputElement | HTMLTextAreaElement} source */
export function copyButton(source) {
  const copy = button("Copy", "", async () => {
    try {
      await navigator.clipboard.writeText(source.value);
      copy.textContent = "Copied";
    } catch {
      // A page without TLS has no clipboard.
      source.focus();
      source.select();
      copy.textContent = "Press Ctrl+C";
    }
  });
  copy.ariaLive = "polite";
  return copy;
}

/**
 * @param {Blob} file
 * @param {string} name
 */
export function saveFile(file, name) {
  const url = URL.createObjectURL(file);
  html("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), KEPT_MILLISECONDS);
}
