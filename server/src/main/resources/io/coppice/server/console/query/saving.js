// Saves a tab on the server, and gives links to it.
import { askName, showLink } from "../saved/dialogs.js";
import { isConflict, refusePasswords, remove, save, savedItems } from "../saved/items.js";
import { backslashEscapes } from "../sql/statements.js";
import { address } from "../ui/address.js";
import { ask, confirm } from "../ui/confirm.js";
import { html } from "../ui/dom.js";
import { whole } from "../ui/figures.js";

/** @import { Item, SavedQuery } from "../saved/items.js" */
/** @import { Client } from "../sql/client.js" */
/** @import { Session } from "./session.js" */
/** @import { Tab } from "./tab.js" */

const LONGEST_LINK = 32_000;

/**
 * @param {Tab} tab
 * @param {Session} session
 */
export async function saveTab(tab, session) {
  const { client } = session;
  refusePasswords(tab.editor.text);
  const own = tab.saved?.owner === client.user ? tab.saved : null;
  const { action, name, shared } = await askName(
    tab.saved && !own ? `Save your own copy of ${tab.saved.owner}’s query` : "Save the query",
    { name: tab.title, shared: own?.shared ?? false },
    own ? ["Save", "Save a copy", "Delete"] : ["Save"],
  );
  if (own && action === "Delete") {
    if (await confirm(`Delete “${own.content.name}”?`, "Delete", html("p", {}, "Its text stays in this tab."))) {
      await remove(client, own);
      tab.saved = null;
      tab.status.textContent = "Deleted";
    }
  } else if (action) {
    /** @type {SavedQuery} */
    const content = {
      kind: "query",
      name,
      sql: tab.editor.text,
      database: session.database,
      dialect: backslashEscapes() ? "clickhouse" : "postgresql",
      view: tab.choices.view,
      charts: [...tab.choices.charts].filter(([, reading]) => Object.keys(reading).length > 0),
    };
    const saved = await save(client, content, shared, action === "Save" ? own : null).catch((error) =>
      own && isConflict(error) ? settle(client, content, shared, own.id) : Promise.reject(error),
    );
    tab.status.textContent = saved ? "Saved" : "Not saved";
    if (saved) {
      tab.adopt(saved);
    }
  }
}

/**
 * Lets the user choose between two windows' texts.
 * @param {Client} client
 * @param {SavedQuery} content
 * @param {boolean} shared
 * @param {string} id
 */
async function settle(client, content, shared, id) {
  const other = (await savedItems(client)).queries.find((query) => query.id === id);
  const action = await ask(
    other ? "It was changed in another window" : "It was deleted in another window",
    other ? ["Keep both", "Replace it"] : ["Save it again"],
    other && html("p", {}, `The server now has this as “${other.content.name}”:`),
    other && html("pre", { class: "statement plain", tabindex: 0 }, other.content.sql),
  );
  const name = action === "Keep both" && other?.content.name === content.name ? `${content.name} (copy)` : content.name;
  return action ? save(client, { ...content, name }, shared, action === "Replace it" ? (other ?? null) : null) : null;
}

/** @param {Tab} tab */
export function linkTo(tab) {
  const rights = "Opening it runs nothing, and whoever runs the query does so with their own rights.";
  if (tab.saved?.shared && !tab.isUnsaved) {
    showLink(address("query", "saved", tab.saved.id), `It opens the latest saved text. ${rights}`);
    return;
  }
  refusePasswords(tab.editor.text);
  const place = address("query", "sql", tab.editor.text.toWellFormed());
  if (place.length > LONGEST_LINK) {
    throw new Error(`A link holds ${whole(LONGEST_LINK)} characters. Save and share the query, and link to that.`);
  }
  showLink(place, `It holds the text as it is now. ${rights}`);
}

/**
 * @param {Item<SavedQuery>[]} queries
 * @param {string} user
 */
export function savedList(queries, user) {
  const links = queries.map(({ id, owner, shared, content }) =>
    html(
      "a",
      { class: "item", href: address("query", "saved", id), title: content.name },
      html("span", {}, content.name),
      html("small", {}, owner !== user ? owner : shared && "shared"),
    ),
  );
  return links.length > 0 ? [html("h2", {}, "Saved queries"), ...links] : [];
}
