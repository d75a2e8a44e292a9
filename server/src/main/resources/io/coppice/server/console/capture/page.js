// The captures with their tables, and for one table its rows and their timelines.
import { address } from "../ui/address.js";
import { fill, html } from "../ui/dom.js";
import { empty, outOfDate, repeat } from "../ui/panels.js";
import { Rows } from "./rows.js";
import { CaptureStatus } from "./status.js";

/** @import { Client } from "../sql/client.js" */
/** @import { CaptureRow, TableRow } from "./status.js" */

const POLL_MILLISECONDS = 1500;

function noCaptures() {
  return empty(
    "Nothing is being followed",
    "A capture copies a PostgreSQL database and keeps every later change, with its time and its author. Start one with the form, or on the Query page:",
    html("code", {}, "CREATE CAPTURE shop FROM 'postgresql://user:secret@host:5432/shop'"),
    "A capture is listed here if you have ADMIN on its database.",
  );
}

/**
 * @param {Client} client
 * @param {string[]} names a capture and one of its tables, or none for the first
 */
export function capturePage(client, [chosenCapture, chosenTable]) {
  const problem = html("div");
  const list = html("div", { class: "stack" });
  const rows = html("div");
  /** @type {Map<string, CaptureStatus>} */
  const statuses = new Map();
  let shown = "";
  /** @type {Rows | undefined} */
  let followed;

  async function update() {
    /** @type {[CaptureRow[], TableRow[]]} */
    const [captures, tables] = await Promise.all([
      client.rows("SELECT * FROM system.captures ORDER BY name"),
      client.rows("SELECT * FROM system.capture_tables ORDER BY capture, name"),
    ]);
    const chosen = tables.find(
      ({ capture, name }) => chosenTable === undefined || (capture === chosenCapture && name === chosenTable),
    );
    const names = captures.map(({ name }) => name);
    if (!list.hasChildNodes() || String(names) !== String([...statuses.keys()])) {
      statuses.clear();
      names.forEach((name) => statuses.set(name, new CaptureStatus(name, (table) => address("capture", name, table))));
      list.replaceChildren(
        ...(names.length > 0 ? [...statuses.values()].map(({ element }) => element) : [noCaptures()]),
      );
    }
    for (const capture of captures) {
      statuses.get(capture.name)?.update(
        capture,
        tables.filter((table) => table.capture === capture.name),
        chosen,
      );
    }
    const wanted = chosen ? JSON.stringify([chosen.capture, chosen.table_id, chosen.name, chosen.history_since]) : "";
    if (wanted !== shown) {
      shown = wanted;
      followed = chosen?.history_since ? new Rows(client, chosen) : undefined;
      fill(
        rows,
        followed?.element ?? (chosen && empty("No history yet", "It begins when the table’s first copy is done.")),
      );
    }
    const source = captures.find(({ name }) => name === chosen?.capture);
    followed?.follow(JSON.stringify([source?.last_commit_time, chosen?.state, chosen?.gaps]));
  }

  repeat(POLL_MILLISECONDS, client.signal, () =>
    update().then(
      () => problem.replaceChildren(),
      (error) => problem.replaceChildren(outOfDate(error)),
    ),
  );
  return [
    html(
      "main",
      { class: "alone", tabindex: -1 },
      html(
        "header",
        { class: "heading" },
        html("a", { class: "end", href: address("new-capture") }, "Follow a PostgreSQL database…"),
      ),
      problem,
      list,
      rows,
    ),
  ];
}
