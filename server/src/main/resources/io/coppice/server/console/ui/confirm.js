import { html } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * Asks before something that is costly or hard to undo.
 * @param {string} question
 * @param {string} action the label of the button that agrees
 * @param {Child[]} details
 * @returns {Promise<boolean>}
 */
export function confirm(question, action, ...details) {
  const dialog = html(
    "dialog",
    { class: "card", "aria-label": question },
    html("h2", {}, question),
    ...details,
    html(
      "form",
      { method: "dialog" },
      html("button", {}, "Cancel"),
      html("button", { class: "primary", value: "yes" }, action),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    }),
  );
}
