// A card for each scan of a statement: its totals, its map, and its reasons.
import { text } from "../sql/quoting.js";
import { address } from "../ui/address.js";
import { button, fill, html, onWidth } from "../ui/dom.js";
import { counted, percent, sum, whole } from "../ui/figures.js";
import { card } from "../ui/panels.js";
import { hideTooltip } from "../ui/tooltip.js";
import { layOut } from "./layout.js";
import { picture } from "./picture.js";
import { OUTCOMES, Scan, byOutcome } from "./scan.js";

/** @import { Client } from "../sql/client.js" */
/** @import { MapRow, Span } from "./scan.js" */

const MOST_SCANS = 20;
const ZOOM = 20;
const CLOSEST_GRANULES = 1000;

/**
 * The map, which a click narrows to the granules around a square.
 * @param {Scan} scan
 */
function zoomableMap(scan) {
  /** @type {Span[]} */
  const views = [{ from: 0, to: scan.granules }];
  const area = html("div", { class: "picture" });
  const caption = html("footer", { class: "muted" });

  function draw() {
    const view = views[views.length - 1];
    const layout = layOut(scan, view, area.clientWidth);
    fill(area, picture(scan, layout, area.clientWidth, zoomIn));
    fill(
      caption,
      views.length > 1 && button("Zoom out", "", zoomOut),
      views.length > 1 && `Granules ${whole(view.from + 1)} to ${whole(view.to)} of ${whole(scan.granules)}. `,
      layout.perCell === 1
        ? "Each square is one granule. They run down, then across."
        : `Each square is ${whole(layout.perCell)} granules, in the colour of most. A dot is the costliest of the others.`,
    );
  }

  function moved() {
    hideTooltip();
    draw();
    area.querySelector("svg")?.focus();
  }

  /** @param {Span} cell */
  function zoomIn(cell) {
    const { from, to } = views[views.length - 1];
    const length = Math.ceil(
      Math.max((to - from) / ZOOM, Math.min(CLOSEST_GRANULES, (to - from) / 2), cell.to - cell.from),
    );
    const start = Math.max(from, Math.min(to - length, Math.floor((cell.from + cell.to - length) / 2)));
    views.push({ from: start, to: start + length });
    moved();
  }

  function zoomOut() {
    if (views.length > 1) {
      views.pop();
      moved();
    }
  }

  area.addEventListener("keydown", (event) => event.key === "Escape" && zoomOut());
  onWidth(area, draw);
  return [area, caption];
}

/** @param {Scan} scan */
function mapCard(scan) {
  const tally = scan.tally({ from: 0, to: scan.granules });
  const counts = byOutcome(tally);
  const totals = OUTCOMES.map(
    ({ name, title, colour }, i) =>
      (name !== "not reached" || counts[i] > 0) &&
      html(
        "div",
        { class: counts[i] === 0 ? "none" : undefined, "data-outcome": name, "--colour": colour },
        html("dt", {}, html("i", { class: "swatch" }), title),
        html(
          "dd",
          {},
          html("b", {}, whole(counts[i])),
          html("span", { class: "muted" }, percent(counts[i], scan.granules)),
        ),
        tally
          .filter(([fate]) => fate.outcome.name === name)
          .map(([{ reason }, count]) => html("dd", { class: "reason", title: `${whole(count)}: ${reason}` }, reason)),
      ),
  );
  const tablePage = address("tables", scan.database, scan.table);
  return card(
    "Skipping map",
    [
      html(
        "span",
        { class: "muted grow" },
        html("a", { href: tablePage }, `${scan.database}.${scan.table}`),
        ` · ${counted(scan.granules, "granule")} in ${counted(scan.parts.length, "part")} · read ${counted(scan.rowsRead, "row")}`,
      ),
      2 * counts[3] > scan.granules && html("a", { href: tablePage }, "Most was read in vain: ask the advisor"),
    ],
    html("div", { class: "map" }, html("dl", { class: "totals" }, totals), zoomableMap(scan)),
  );
}

/**
 * All scans in one small bar, which leads to their maps.
 * @param {MapRow[]} rows
 * @param {HTMLElement} first
 */
function glance(rows, first) {
  const counts = OUTCOMES.map(({ name }) => sum(rows, (row) => (row.outcome === name ? row.granules : 0)));
  const bar = OUTCOMES.map(({ colour }, i) => counts[i] > 0 && html("i", { "--colour": colour, "--count": counts[i] }));
  const all = sum(counts, Number);
  const label =
    counts[4] > 0
      ? `${percent(counts[4], all)} of the granules not reached`
      : `${percent(counts[0] + counts[1], all)} of the granules not read`;
  return button([label, html("span", {}, bar)], "quiet glance", () => {
    first.scrollIntoView({ block: "nearest" });
    first.querySelector("svg")?.focus();
  });
}

/**
 * @param {Client} client
 * @param {string} queryId of a statement that ran with `log_skipping_map`
 */
export async function skippingMaps(client, queryId) {
  /** @type {MapRow[]} */
  const rows = await client.rows(`SELECT * FROM system.skipping_map WHERE query_id = ${text(queryId)}`);
  const scans = [...Map.groupBy(rows, (row) => row.scan).values()];
  const cards = scans.slice(0, MOST_SCANS).map((own) => mapCard(new Scan(own)));
  const rest = html(
    "p",
    { class: "muted" },
    `system.skipping_map has ${counted(scans.length - MOST_SCANS, "more scan")} of this statement.`,
  );
  return {
    cards: scans.length > MOST_SCANS ? [...cards, rest] : cards,
    glance: cards.length > 0 && glance(rows, cards[0]),
  };
}
