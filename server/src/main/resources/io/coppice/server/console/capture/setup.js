// Starts a capture, after showing the source's checks. The password is only in its field and in requests' bodies.
import { name as quoted, text } from "../sql/quoting.js";
import { address } from "../ui/address.js";
import { button, fill, html } from "../ui/dom.js";
import { counted } from "../ui/figures.js";
import { checkbox, field, form, select } from "../ui/forms.js";
import { badge, card, empty, failure, listing, load } from "../ui/panels.js";

/** @import { Client } from "../sql/client.js" */
/** @typedef {{ kind: string, schema: string, name: string, status: "ok" | "warning" | "failed", detail: string }} Check */

const TONES = /** @type {const} */ ({ ok: "good", warning: "busy", failed: "bad" });

/** @param {Check} check */
const mark = ({ status }) => badge(status, TONES[status]);

function connectionFields() {
  const host = html("input", {
    required: true,
    pattern: "\\s*([\\w.\\-]+|\\[?[0-9A-Fa-f:.]+\\]?)\\s*",
    title: "A name or an address, without a port",
  });
  const port = html("input", { required: true, type: "number", min: 1, max: 65535, value: 5432 });
  const database = html("input", { required: true });
  const user = html("input", { required: true, autocomplete: "off" });
  const password = html("input", { type: "password", autocomplete: "new-password" });
  const tls = select([
    ["", "If the source offers it"],
    ["require", "Required"],
    ["verify-full", "Required, with a checked certificate"],
  ]);
  const authority = html("input", { placeholder: "A path on Coppice’s server" });

  function url() {
    const place = host.value.trim().replace(/^[^[].*:.*$|^:.*/, "[$&]");
    const login = [user.value.trim(), password.value].filter(Boolean).map(encodeURIComponent).join(":");
    const options = Object.entries({ sslmode: tls.value, sslrootcert: authority.value.trim() })
      .flatMap(([name, value]) => (value ? `${name}=${encodeURIComponent(value)}` : []))
      .join("&");
    return `postgresql://${login}@${place}:${port.value}/${encodeURIComponent(database.value.trim())}${options && `?${options}`}`;
  }
  const labelled = {
    Host: host,
    Port: port,
    Database: database,
    Role: user,
    Password: password,
    TLS: tls,
    "Root certificate": authority,
  };
  return { fields: Object.entries(labelled).map(([label, control]) => field(label, control)), url, database };
}

/** @param {Check[]} checks */
function tableChoice(checks) {
  const tables = checks.filter(({ kind }) => kind === "table");
  const all = html("input", { type: "checkbox", checked: tables.every(({ status }) => status !== "failed") });
  const boxes = tables.map(({ status }) => html("input", { type: "checkbox", checked: status !== "failed" }));
  all.addEventListener("change", () => boxes.forEach((box) => (box.checked = all.checked)));
  boxes.forEach((box) => box.addEventListener("change", () => (all.checked &&= box.checked)));
  const rows = [
    ...tables.map((table, i) => [checkbox(boxes[i], `${table.schema}.${table.name}`), mark(table), table.detail]),
    ...checks
      .filter(({ kind }) => kind === "left out")
      .map((table) => [`${table.schema}.${table.name}`, mark(table), table.detail]),
  ];
  return {
    element: card(
      "Tables",
      checkbox(all, "All, and those that are created later"),
      rows.length > 0 ? listing(["Table", "Check", ""], rows) : empty("The database has no tables yet"),
    ),
    chosen: () => tables.filter((_, i) => boxes[i].checked),
    isAll: () => all.checked,
  };
}

/**
 * @param {Client} client
 * @param {string} url
 * @param {Check[]} checks
 * @param {string} suggested a name for the capture
 * @param {(name: string, notes: { kind: string, detail: string }[]) => void} onCreated
 */
function report(client, url, checks, suggested, onCreated) {
  const server = checks.filter(({ kind }) => kind === "server");
  const tables = tableChoice(checks);
  const name = html("input", { required: true, value: suggested, pattern: ".*\\S.*" });
  const effects = html("ul");
  const outcome = html("div", { "aria-live": "polite" });
  let isStarting = false;

  function showEffects() {
    const keyless = tables.chosen().filter(({ status }) => status === "warning");
    fill(
      effects,
      checks
        .filter(({ kind }) => kind === "creates")
        .map((each) => html("li", {}, html("b", {}, each.name), `. ${each.detail}.`)),
      keyless.length > 0 &&
        html(
          "li",
          {},
          html("b", {}, "REPLICA IDENTITY FULL"),
          ` on ${counted(keyless.length, "table")} without a key.`,
        ),
    );
  }
  showEffects();
  tables.element.addEventListener("change", showEffects);

  async function start() {
    const failed = [...server, ...tables.chosen()].filter(({ status }) => status === "failed");
    if (failed.length > 0 || (!tables.isAll() && tables.chosen().length === 0)) {
      const names = failed.slice(0, 10).map((check) => check.name);
      throw new Error(
        failed.length > 0 ? `Mend what has failed, and check again: ${names.join(", ")}.` : "Choose a table.",
      );
    }
    const listed = tables.chosen().map((table) => quoted(table.schema, table.name));
    const capture = name.value.trim();
    fill(
      outcome,
      "Setting up. The slot is made once the source’s open transactions have ended. You may leave this page.",
    );
    const create = `CREATE CAPTURE ${quoted(capture)} FROM ${text(url)}${tables.isAll() ? "" : ` TABLES (${listed.join(", ")})`}`;
    // The log has the statement without its URL.
    onCreated(capture, await client.until(null).rows(create, { log_queries: "1" }));
  }

  async function submit() {
    if (!isStarting) {
      isStarting = true;
      await start().catch((error) => fill(outcome, failure(error)));
      isStarting = false;
    }
  }
  const rows = server.map((check) => [check.name, mark(check), check.detail]);
  return [
    card("Checks", html("span", { class: "muted" }, "Nothing has been created."), listing(["Of", "Check", ""], rows)),
    tables.element,
    card(
      "What it will create on the source",
      html("span", { class: "muted" }, "DROP CAPTURE undoes it."),
      form(
        "padded stack",
        submit,
        effects,
        html(
          "div",
          { class: "fields" },
          field("Name of the capture", name),
          html("button", { class: "primary" }, "Start the capture"),
        ),
        outcome,
      ),
    ),
  ];
}

/** @param {Client} client */
export function newCapturePage(client) {
  const { fields, url, database } = connectionFields();
  const result = html("div", { class: "stack flowing" });
  const main = html("main", { class: "alone", tabindex: -1 });

  /** @type {Parameters<typeof report>[4]} */
  function showCreated(name, notes) {
    const onward = button("Watch it", "primary end", () => (location.hash = address("capture")));
    const rows = notes.map(({ kind, detail }) => [badge(kind, kind === "warning" ? "busy" : "plain"), detail]);
    fill(main, card(`The capture ${name} has started`, onward, listing(["", ""], rows)));
    onward.focus();
  }

  function check() {
    const checked = url();
    fill(result, html("p", { class: "muted" }, "Checking…"));
    /** @type {Promise<Check[]>} */
    const checks = client.rows(`SELECT * FROM check_postgresql(${text(checked)})`);
    load(
      result,
      checks.then((found) => report(client, checked, found, database.value.trim(), showCreated)),
    );
  }
  const source = form("padded fields", check, fields, html("button", { class: "primary" }, "Check the source"));
  // The checks were of another source.
  source.addEventListener("input", () => load(result, Promise.resolve(null)));
  fill(main, html("h1", {}, "Follow a PostgreSQL database"), card("Source", null, source), result);
  return [main];
}
