// Draws the squares of a skipping map.
import { html, svg } from "../ui/dom.js";
import { explore } from "../ui/explore.js";
import { counted, cut, whole } from "../ui/figures.js";
import { OUTCOMES, byOutcome } from "./scan.js";

/** @import { Layout } from "./layout.js" */
/** @import { Scan, Span } from "./scan.js" */

const CHARACTER_PIXELS = 6.6;
const MOST_REASONS = 6;

/**
 * A square has the colour of most of its granules. The most wasteful of the others is a dot in it, so
 * that one read among a thousand skipped still shows.
 * @param {number[]} counts by outcome
 * @param {{ x: number, y: number }} corner
 * @param {number} side
 */
function square(counts, { x, y }, side) {
  const most = counts.indexOf(Math.max(...counts));
  const other = counts.findLastIndex(
    (count, outcome) => count > 0 && outcome !== most && OUTCOMES[outcome].name !== "not reached",
  );
  const share = counts[other] / counts.reduce((a, b) => a + b);
  /** @param {number} outcome */
  const look = (outcome) => ({ "data-outcome": OUTCOMES[outcome].name, "--colour": OUTCOMES[outcome].colour });
  return [
    svg("rect", { x, y, width: side, height: side, rx: side / 5, ...look(most) }),
    other >= 0 &&
      svg("circle", {
        cx: x + side / 2,
        cy: y + side / 2,
        r: side * Math.max(0.27, Math.sqrt(share / Math.PI)),
        ...look(other),
      }),
  ];
}

/**
 * @param {Scan} scan
 * @param {Span} cell
 */
function describe(scan, cell) {
  const parts = scan.partsIn(cell);
  const [first, last] = [cell.from - parts[0].from, cell.to - 1 - parts[0].from];
  const place =
    parts.length > 1
      ? `${counted(parts.length, "part")}, from ${parts[0].name}`
      : `Part ${parts[0].name}, ${first === last ? `granule ${whole(first)}` : `granules ${whole(first)} to ${whole(last)}`}`;
  const fates = scan.tally(cell).slice(-MOST_REASONS);
  return [
    ...fates.flatMap(([{ outcome, reason }, count]) => [
      html(
        "strong",
        {},
        html("i", { class: "swatch", "--colour": outcome.colour }),
        outcome.title,
        first < last && `: ${whole(count)}`,
      ),
      html("p", {}, reason),
    ]),
    html("small", {}, place, first < last && ". Click or press Enter to look closer."),
  ];
}

/**
 * @param {Scan} scan
 * @param {Layout} layout
 * @param {number} width
 * @param {(cell: Span) => void} zoom
 */
export function picture(scan, { cells, labels, pitch, rows, perCell, height }, width, zoom) {
  const side = pitch - (pitch > 15 ? 3 : pitch > 10 ? 2 : 1);
  const cursor = svg("rect", { class: "cursor", x: -1.5, y: -1.5, width: side + 3, height: side + 3, rx: side / 4 });
  const element = svg(
    "svg",
    { class: perCell > 1 ? "squares zooms" : "squares", width, height },
    labels.map(
      ({ x, y, width: room, text }) =>
        room > 5 * CHARACTER_PIXELS && svg("text", { x, y }, cut(text, Math.floor(room / CHARACTER_PIXELS))),
    ),
    cells.flatMap((cell) => square(byOutcome(scan.tally(cell)), cell, side)),
    cursor,
  );
  return explore(element, `The granules of ${scan.table}`, {
    count: cells.length,
    stride: rows,
    at: (x, y) => cells.findIndex((cell) => x >= cell.x && x < cell.x + pitch && y >= cell.y && y < cell.y + pitch),
    select(index) {
      const { x, y } = cells[index];
      cursor.setAttribute("transform", `translate(${x} ${y})`);
      return { x: x + side / 2, y: y + side / 2, content: describe(scan, cells[index]) };
    },
    open: (index) => perCell > 1 && zoom(cells[index]),
  });
}
