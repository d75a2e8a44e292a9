// All that one transaction of a capture's source changed, and the script that undoes it.
import { standard, text as ownText } from "../sql/quoting.js";
import { resultOf } from "../sql/result.js";
import { button, html } from "../ui/dom.js";
import { counted, sum, whole } from "../ui/figures.js";
import { copyButton, saveFile } from "../ui/forms.js";
import { card, empty, facts, listing, load } from "../ui/panels.js";
import { kindBadge, valuesOf } from "./differences.js";

/** @import { Client } from "../sql/client.js" */

const MOST_CHANGES = 200;
const LONGEST_SHOWN = 2_000_000;

const { name, text } = standard;

/**
 * A row of the log by its columns. A value that is no string stays as it is written, so no digit is lost.
 * @param {string | null} json
 */
function rowOf(json) {
  /** @type {Map<string, string | null>} */
  const row = new Map();
  let [depth, start, column] = [0, 0, ""];
  for (const { 0: token, index } of (json ?? "").matchAll(/"(?:[^"\\]|\\.)*"|[{}[\],:]/g)) {
    const piece = () => (json ?? "").slice(start, index).trim();
    if (depth === 1 && token === ":") {
      column = JSON.parse(piece());
    } else if (depth === 1 && (token === "," || token === "}") && piece()) {
      row.set(column, piece() === "null" || piece().startsWith('"') ? JSON.parse(piece()) : piece());
    }
    depth += token === "{" || token === "[" ? 1 : token === "}" || token === "]" ? -1 : 0;
    start = index === 0 || (depth === 1 && (token === ":" || token === ",")) ? index + 1 : start;
  }
  return row;
}

/**
 * @param {Client} client
 * @param {string} capture
 * @param {string} xid
 * @param {string} time
 */
async function changesOf(client, capture, xid, time) {
  const log = `${name(capture, "_changes")} WHERE event_ts = ${text(time)} AND xid = ${xid}`;
  const [totals, first, keys] = await Promise.all([
    resultOf(
      client,
      `SELECT count(*), schema_name, table_name, kind, max(actor), max(reason) FROM ${log} GROUP BY 2, 3, 4 ORDER BY 2, 3, 4`,
    ),
    resultOf(
      client,
      `SELECT schema_name, table_name, kind, old_row, new_row, table_id FROM ${log} ORDER BY ordinal LIMIT ${MOST_CHANGES}`,
    ),
    /** @type {Promise<{ table_id: number, key_columns: string[] }[]>} */ (
      client.rows(`SELECT table_id, key_columns FROM system.capture_tables WHERE capture = ${ownText(capture)}`)
    ),
  ]);
  if (totals.rows.length === 0) {
    return card(
      "Changes",
      null,
      empty("The log has none of its changes", "They are past log_retention, or were erased."),
    );
  }
  const total = sum(totals.rows, ([count]) => Number(count));
  const [, , , , actor, reason] = totals.rows[0];
  const rows = first.rows.map(([schema, table, kind, oldRow, newRow, id]) => {
    const [before, after] = [rowOf(oldRow), rowOf(newRow)];
    const key = keys.find(({ table_id: each }) => String(each) === id)?.key_columns ?? [];
    const row = kind === "insert" ? after : before;
    // During a gap the old row may lack columns, of which it is then not known whether they changed.
    const shown = kind === "update" && before.size < after.size ? "insert" : (kind ?? "");
    const pairs = [...(kind === "delete" ? before : after).keys()].map((column) => ({
      name: column,
      before: before.get(column) ?? null,
      after: after.get(column) ?? null,
    }));
    return [
      `${schema}.${table}`,
      key.flatMap((column) => (row.has(column) ? `${column} = ${row.get(column)}` : [])).join(", "),
      kindBadge(kind ?? ""),
      kind === "truncate" ? "All rows" : valuesOf(shown, pairs),
    ];
  });
  return card(
    "Changes",
    html(
      "span",
      { class: "muted" },
      total > rows.length ? `The first ${rows.length} of ${whole(total)}` : whole(total),
    ),
    facts([
      ["By", actor ?? "not named"],
      ["Reason", reason ?? "none given"],
      ...totals.rows.map(
        ([count, schema, table, kind]) =>
          /** @type {[string, string]} */ ([`${schema}.${table}`, counted(Number(count), kind ?? "")]),
      ),
    ]),
    listing(["Table", "Row", "Change", "Values"], rows),
  );
}

/**
 * @param {Client} client
 * @param {string} capture
 * @param {string} xid
 * @param {string} time
 */
async function undoScript(client, capture, xid, time) {
  const response = await client.send(`SELECT line FROM undo_transaction(${text(capture)}, ${xid}, ${text(time)})`, {
    default_format: "TabSeparatedRaw",
    dialect: "postgresql",
    wait_end_of_query: "1",
  });
  const file = await response.blob();
  const download = button("Download", "", () => saveFile(file, `undo-${xid}.sql`));
  const script = file.size > LONGEST_SHOWN ? null : await file.text();
  const area = html("textarea", { readonly: true, rows: 16, "aria-label": "Script", wrap: "off" }, script);
  // A text area would turn a carriage return within a value into a line feed.
  const isExact = area.value === script;
  return [
    html(
      "p",
      {},
      "Coppice never runs it. Read it, and give it to the source. If a row has changed again, it changes nothing.",
    ),
    html("code", { class: "statement" }, `psql -v ON_ERROR_STOP=1 "$SOURCE" -f undo-${xid}.sql`),
    isExact ? area : html("p", { class: "muted" }, "It cannot be shown exactly here. Download it."),
    html("div", { class: "inline" }, isExact && copyButton(area), download),
  ];
}

/**
 * @param {Client} client
 * @param {string[]} names a capture, a transaction's id, and its commit time
 */
export function transactionPage(client, [capture, xid, time]) {
  const main = html("main", { class: "alone", tabindex: -1 });
  if (!/^\d{1,18}$/.test(xid) || !time) {
    main.append(empty("No such transaction", "The link is incomplete."));
    return [main];
  }
  const script = html(
    "div",
    { class: "padded stack" },
    "A script for PostgreSQL can put these rows back as they were.",
  );
  const write = button("Write the script", "end", () => load(script, undoScript(client, capture, xid, time)));
  main.append(
    html("h1", {}, `Transaction ${xid}`, html("small", {}, `in ${capture}, committed at ${time}`)),
    load(html("div", { class: "past flowing" }), changesOf(client, capture, xid, time)),
    card("Undo", write, script),
  );
  return [main];
}
