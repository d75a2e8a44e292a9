// The editor's text survives a reload of the tab, but not signing out.
import { withoutPasswords } from "../sql/passwords.js";

const signedIn = new AbortController();

/**
 * @param {string} user
 * @param {{ text: string }} editor
 */
export function keepDraft(user, editor) {
  const key = `coppice.draft.${user}`;
  editor.text = sessionStorage.getItem(key) ?? "";
  addEventListener("pagehide", () => sessionStorage.setItem(key, withoutPasswords(editor.text)), {
    signal: signedIn.signal,
  });
}

export function forgetDrafts() {
  signedIn.abort();
  sessionStorage.clear();
}
