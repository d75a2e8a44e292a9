import { html } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * Asks before something that is costly or hard to undo.
 * @param {string} question
 * @param {string} action the label of the button that agrees
 * @param {Child[]} details
 * @returns {Promise<boolean>}
 */
export async function confirm(question, action, ...details) {
  const answers = [html("button", {}, "Cancel"), html("button", { class: "primary", value: "yes" }, action)];
  return (await show(question, ...details, html("form", { method: "dialog" }, answers))) === "yes";
}

/**
 * A question with fields or several answers.
 * @param {string} question
 * @param {string[]} actions the labels of its buttons. Enter in a field takes the first.
 * @param {Child[]} details
 * @returns {Promise<string>} the action, or none
 */
export function ask(question, actions, ...details) {
  const answers = [
    ...actions.map((action, i) => html("button", { class: i === 0 ? "primary" : "", value: action }, action)),
    html("button", { formnovalidate: true, value: "" }, actions.length > 0 ? "Cancel" : "Close"),
  ];
  return show(question, html("form", { method: "dialog", class: "stack" }, ...details, html("footer", {}, answers)));
}

/**
 * @param {string} question
 * @param {Child[]} content
 * @returns {Promise<string>}
 */
function show(question, ...content) {
  const dialog = html("dialog", { class: "card", "aria-label": question }, html("h2", {}, question), ...content);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    }),
  );
}
