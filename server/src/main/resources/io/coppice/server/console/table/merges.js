// The table's running flushes and merges, kept up to date.
import { text } from "../sql/quoting.js";
import { fill, html } from "../ui/dom.js";
import { bytes, counted, duration, percent } from "../ui/figures.js";
import { card, empty, failure, meter, repeat } from "../ui/panels.js";

/** @import { Table } from "../sql/catalog.js" */
/** @import { Client } from "../sql/client.js" */
/** @typedef {{ reason: string, source_part_names: string[], elapsed: number, progress: number, size: number }} Merge */

const POLL_MILLISECONDS = 1500;

/** @param {Merge} merge */
function line({ reason, source_part_names: parts, elapsed, progress, size }) {
  return html(
    "div",
    { class: "merge", title: parts.join("\n") },
    html(
      "p",
      {},
      html("b", {}, `${counted(parts.length, "part")}, ${bytes(size)}`),
      html(
        "span",
        { class: "muted" },
        ` · ${reason.replaceAll("_", " ")} · ${duration(elapsed)} · ${percent(progress, 1)}`,
      ),
    ),
    meter(progress),
  );
}

/**
 * @param {Client} client
 * @param {Table} table
 */
export function mergesCard(client, table) {
  const body = html("div");
  repeat(POLL_MILLISECONDS, client.signal, async () => {
    try {
      /** @type {Merge[]} */
      const merges = await client.rows(
        `SELECT reason, source_part_names, elapsed, progress, total_size_bytes_compressed AS size FROM system.merges
         WHERE database = ${text(table.database)} AND table = ${text(table.name)}`,
      );
      fill(
        body,
        merges.length > 0
          ? merges.map(line)
          : empty("None is running", "Merges start by themselves when parts pile up or overlap."),
      );
    } catch (error) {
      fill(body, failure(error));
    }
  });
  return card("Merges", null, body);
}
