// Asks for an item's name, and shows its link.
import { ask } from "../ui/confirm.js";
import { html } from "../ui/dom.js";
import { checkbox, copyButton, field } from "../ui/forms.js";

const LONGEST_NAME = 200;

/**
 * @param {string} question
 * @param {{ name: string, shared: boolean }} now
 * @param {string[]} actions Enter takes the first
 * @returns {Promise<{ action: string, name: string, shared: boolean }>} without an action if it was cancelled
 */
export async function askName(question, now, actions) {
  const name = html("input", { value: now.name, required: true, pattern: ".*\\S.*", maxlength: LONGEST_NAME });
  const shared = html("input", { type: "checkbox", checked: now.shared });
  const answer = ask(
    question,
    actions,
    field("Name", name),
    checkbox(shared, "Share it with all users. They see its text, and run it with their own rights."),
  );
  name.select();
  return { action: await answer, name: name.value.trim(), shared: shared.checked };
}

/**
 * @param {string} place an address in the console
 * @param {string} meaning
 */
export function showLink(place, meaning) {
  const link = html("input", { readonly: true, value: `${location.origin}${location.pathname}${place}` });
  ask("Link", [], field("Address", link), html("p", { class: "muted" }, meaning), copyButton(link));
  link.select();
}
