// The tabs survive a reload of the page, but not signing out.
import { withoutPasswords } from "../sql/passwords.js";

/** @import { Item, SavedQuery } from "../saved/items.js" */
/** @typedef {{ title: string, sql: string, saved: Item<SavedQuery> | null, isCurrent: boolean }} Draft */

const signedIn = new AbortController();

/**
 * @param {string} user
 * @param {() => Draft[]} drafts
 * @returns {Draft[]} those from before the reload
 */
export function keepDrafts(user, drafts) {
  const key = `coppice.tabs.${user}`;
  function keep() {
    const safe = drafts().map((draft) => ({ ...draft, sql: withoutPasswords(draft.sql) }));
    sessionStorage.setItem(key, JSON.stringify(safe));
  }
  addEventListener("pagehide", keep, { signal: signedIn.signal });
  addEventListener(
    "beforeunload",
    (event) => {
      try {
        keep();
      } catch {
        // The browser has no room for the texts, so it asks before it loses them.
        event.preventDefault();
      }
    },
    { signal: signedIn.signal },
  );
  return JSON.parse(sessionStorage.getItem(key) ?? "[]");
}

export function forgetDrafts() {
  signedIn.abort();
  sessionStorage.clear();
}
