// A table as it was at a time, or what differs between two times.
import { grid } from "../query/grid.js";
import { standard } from "../sql/quoting.js";
import { resultOf } from "../sql/result.js";
import { address } from "../ui/address.js";
import { html } from "../ui/dom.js";
import { counted } from "../ui/figures.js";
import { card, choice, empty, load } from "../ui/panels.js";
import { coverageOf } from "./coverage.js";
import { differences } from "./differences.js";
import { TimeControl } from "./time-control.js";

/** @import { Client } from "../sql/client.js" */
/** @import { Coverage } from "./coverage.js" */

const MOST_ROWS = 1000;
const MOST_CHANGES = 200;

const { name, text } = standard;

/**
 * @param {Client} client
 * @param {string} title
 * @param {string} query
 * @param {number} most
 * @param {(result: Awaited<ReturnType<typeof resultOf>>) => HTMLElement} draw
 */
async function rowsCard(client, title, query, most, draw) {
  const result = await resultOf(client, `${query} LIMIT ${most + 1}`, "postgresql", { session_timezone: "UTC" });
  const isCut = result.isCut || result.rows.length > most;
  result.rows.splice(most);
  const count = `${counted(result.rows.length, "row")}${isCut ? ", and there are more" : ""}`;
  // The editor's dialect takes these quotes too, but a backslash in them escapes.
  const editable = address(
    "query",
    "sql",
    query.replace(/"((?:[^"]|"")*)"/g, (quoted) => quoted.replaceAll("\\", "\\\\")),
  );
  return card(
    title,
    [html("span", { class: "muted grow" }, count), html("a", { href: editable }, "Open as a query")],
    result.rows.length > 0 ? draw(result) : empty("No rows"),
  );
}

/**
 * @param {Client} client
 * @param {string[]} names
 * @param {Coverage} coverage
 */
function travel(client, names, coverage) {
  const [database, table, mode, firstFrom = coverage.since, firstTo = ""] = names;
  let compares = mode === "changes";
  let asking = new AbortController();
  const from = new TimeControl("From", coverage, firstFrom, show);
  const to = new TimeControl("At", coverage, firstTo, show);
  const output = html("div", { class: "past flowing" });

  function show() {
    asking.abort();
    asking = new AbortController();
    history.replaceState(null, "", address("past", database, table, compares ? "changes" : "rows", from.text, to.text));
    from.element.hidden = !compares;
    to.rename(compares ? "To" : "At");
    load(output, answer(client.until(AbortSignal.any([client.signal, asking.signal]))));
  }

  /** @param {Client} asker */
  async function answer(asker) {
    const source = name(database, table);
    if (to.obstacle || (compares && (from.obstacle || !from.time))) {
      return empty("Choose a time within the history");
    } else if (!compares) {
      const query = `SELECT * FROM ${source}${to.time && ` FOR SYSTEM_TIME AS OF ${text(to.time)}`}`;
      return rowsCard(
        asker,
        to.text ? `Rows at ${to.text} UTC` : "Rows now",
        query,
        MOST_ROWS,
        (rows) => grid(rows).element,
      );
    }
    const query = `SELECT * FROM changes(${[source, ...[from.time, to.time].filter(Boolean).map(text)].join(", ")})`;
    return rowsCard(asker, "What differs", query, MOST_CHANGES, (rows) =>
      differences(rows, coverage.isCaptured ? database : null),
    );
  }

  const modes = choice(
    "View",
    ["At a time", "Between two times"],
    (index) => {
      compares = index === 1;
      show();
    },
    Number(compares),
  );
  const known = [
    `The history begins at ${coverage.since} UTC.`,
    ...coverage.gaps.map((gap) => `It has a gap ${gap.text}.`),
  ];
  show();
  return [
    card(
      "Time",
      modes,
      html(
        "div",
        { class: "padded stack" },
        from.element,
        to.element,
        known.map((line) => html("p", { class: "muted" }, line)),
      ),
    ),
    output,
  ];
}

/**
 * @param {Client} client
 * @param {string[]} names a database, a table, `rows` or `changes`, and two times
 */
export function pastPage(client, names) {
  const [database = "", table = ""] = names;
  const content = coverageOf(client, database, table).then((coverage) => [
    html("h1", {}, html("span", { class: "muted" }, `The past of ${database}.`), table),
    ...(coverage
      ? travel(client, names, coverage)
      : [empty("No history to show", "The table keeps none, or you may not see how far it reaches.")]),
  ]);
  return [load(html("main", { class: "alone", tabindex: -1 }), content)];
}
