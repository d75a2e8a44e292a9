// The queries and dashboards that are saved on the server.
import { SqlError } from "../sql/client.js";
import { holdsPassword } from "../sql/passwords.js";

/** @import { Reading } from "../chart/series.js" */
/** @import { View } from "../query/result-view.js" */
/** @import { Client } from "../sql/client.js" */

/**
 * @typedef {object} SavedQuery
 * @property {"query"} kind
 * @property {string} name
 * @property {string} sql
 * @property {string} database the one that was in use
 * @property {string} dialect
 * @property {View} view
 * @property {[string, Partial<Reading>][]} charts by the names of a result's columns
 */
/** @typedef {{ kind: "dashboard", name: string, tiles: string[] }} SavedDashboard `tiles` are the ids of queries */
/** @typedef {{ id: string, owner: string, revision: string, shared: boolean }} Stamp */
/**
 * @template C
 * @typedef {Stamp & { content: C }} Item
 */

/** @param {Stamp & { content: string }} item */
function parsed(item) {
  // Another user may have saved anything.
  try {
    const content = JSON.parse(item.content);
    const isWhole =
      content.kind === "query"
        ? typeof content.sql === "string" && content.charts.every(Array.isArray)
        : Array.isArray(content.tiles);
    return isWhole && typeof content.name === "string" ? [{ ...item, content }] : [];
  } catch {
    return [];
  }
}

/**
 * The user's own, and those that others share, by name.
 * @param {Client} client
 * @returns {Promise<{ queries: Item<SavedQuery>[], dashboards: Item<SavedDashboard>[] }>}
 */
export async function savedItems(client) {
  /** @type {(Stamp & { content: string })[]} */
  const listed = await client.call("saved/list");
  const all = listed.flatMap(parsed).sort((a, b) => a.content.name.localeCompare(b.content.name));
  return {
    queries: all.filter(({ content }) => content.kind === "query"),
    dashboards: all.filter(({ content }) => content.kind === "dashboard"),
  };
}

/** @param {string} sql */
export function refusePasswords(sql) {
  if (holdsPassword(sql)) {
    throw new Error(
      "This text seems to hold a password or a key, so it is neither saved nor put into a link. Take that statement out first.",
    );
  }
}

/**
 * @template {SavedQuery | SavedDashboard} C
 * @param {Client} client
 * @param {C} content
 * @param {boolean} shared
 * @param {Stamp | null} over the revision that it replaces
 * @returns {Promise<Item<C>>}
 */
export async function save(client, content, shared, over) {
  refusePasswords(content.kind === "query" ? content.sql : "");
  const replaced = over && { id: over.id, revision: over.revision };
  /** @type {Stamp} */
  const stamp = await client.call("saved/save", { shared: shared ? "1" : "0", ...replaced }, JSON.stringify(content));
  return { ...stamp, content };
}

/**
 * @param {Client} client
 * @param {Stamp} item
 */
export const remove = (client, { id, revision }) => client.call("saved/delete", { id, revision });

/** @param {unknown} error whether it says that another window has changed or deleted the item */
export const isConflict = (error) => error instanceof SqlError && error.code === "INVALID_TRANSACTION";
