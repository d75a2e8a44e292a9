// Lays granules out as squares: a block for each part, filled a column at a time, and blocks side by side in bands.
// It takes the largest squares that fit. Below the smallest, a square stands for several granules.
import { roundStep } from "../chart/axes.js";
import { whole } from "../ui/figures.js";

/** @import { Scan, Span } from "./scan.js" */
/** @typedef {Span & { label: string }} Block */

/**
 * @typedef {object} Layout
 * @property {(Span & { x: number, y: number })[]} cells
 * @property {{ x: number, y: number, width: number, text: string }[]} labels
 * @property {number} pitch the distance between squares
 * @property {number} rows the squares in a column
 * @property {number} perCell
 * @property {number} height
 */

const MOST_BLOCKS = 40;
const MOST_ROWS = 12;
const LARGEST_PITCH = 24;
const SMALLEST_PITCH = 9;
const LABEL_HEIGHT = 19;
const GAP = 14;
const LEAST_BLOCK_WIDTH = 84;
const TALLEST = 340;

/**
 * Where parts are too many for a block each, neighbours share one.
 * @param {Scan} scan
 * @param {Span} view
 * @returns {Block[]}
 */
function blocksOf(scan, view) {
  const parts = scan.partsIn(view);
  const each = parts.length <= MOST_BLOCKS ? 1 : roundStep(parts.length / (MOST_BLOCKS / 2));
  const before = scan.parts.indexOf(parts[0]);
  return Array.from({ length: Math.ceil(parts.length / each) }, (_, block) => {
    const [first, last] = [block * each, Math.min((block + 1) * each, parts.length) - 1];
    return {
      from: Math.max(view.from, parts[first].from),
      to: Math.min(view.to, parts[last].to),
      label: first === last ? parts[first].name : `parts ${whole(before + first + 1)}–${whole(before + last + 1)}`,
    };
  });
}

/**
 * Places the blocks' columns. Blocks of about one size get the same room, so that they line up.
 * @param {number[]} sizes the squares of each block
 * @param {number} width
 * @param {number} pitch
 * @param {number} rows
 */
function arrange(sizes, width, pitch, rows) {
  const band = LABEL_HEIGHT + rows * pitch + GAP;
  const lengths = sizes.map((size) => Math.ceil(size / rows) * pitch);
  const longest = Math.max(...lengths);
  let [x, y] = [0, LABEL_HEIGHT];
  const placed = lengths.map((length) => {
    const room = Math.max(LEAST_BLOCK_WIDTH, longest <= width / 2 && length > 0.7 * longest ? longest : length);
    if (x > 0 && x + (room > width ? width / 4 : room) > width) {
      [x, y] = [0, y + band];
    }
    const columns = Array.from({ length: length / pitch }, () => {
      [x, y] = x + pitch > width ? [pitch, y + band] : [x + pitch, y];
      return { x: x - pitch, y };
    });
    x += room - length + GAP;
    return { columns, room: Math.min(room, width - columns[0].x) };
  });
  return { placed, pitch, rows, height: y + rows * pitch };
}

/**
 * The lowest arrangement of the largest squares that fit, if any do.
 * @param {number[]} sizes
 * @param {number} width
 * @param {number} tallest
 */
function best(sizes, width, tallest) {
  for (let pitch = LARGEST_PITCH; pitch >= SMALLEST_PITCH; pitch--) {
    const [lowest] = Array.from({ length: MOST_ROWS }, (_, i) => arrange(sizes, width, pitch, i + 1)).sort(
      (a, b) => a.height - b.height,
    );
    if (lowest.height <= tallest) {
      return lowest;
    }
  }
  return null;
}

/**
 * @param {Scan} scan
 * @param {Span} view
 * @param {number} width
 * @returns {Layout}
 */
export function layOut(scan, view, width) {
  const blocks = blocksOf(scan, view);
  // A narrow window needs this much for the blocks alone.
  const tallest = Math.max(
    TALLEST,
    1.5 *
      arrange(
        blocks.map(() => 1),
        width,
        SMALLEST_PITCH,
        1,
      ).height,
  );
  const mostCells = (width * tallest) / SMALLEST_PITCH ** 2;
  for (let perCell = roundStep(Math.max(1, (view.to - view.from) / mostCells)); ; perCell = roundStep(perCell + 1)) {
    const sizes = blocks.map(({ from, to }) => Math.ceil((to - from) / perCell));
    const found = best(sizes, width, tallest);
    if (found) {
      const { placed, pitch, rows, height } = found;
      const labels = placed.map(({ columns: [{ x, y }], room }, i) => ({
        x,
        y: y - 7,
        width: room + GAP / 2,
        text: blocks[i].label,
      }));
      const cells = blocks.flatMap((block, i) =>
        Array.from({ length: sizes[i] }, (_, cell) => {
          const { x, y } = placed[i].columns[Math.floor(cell / rows)];
          const from = block.from + cell * perCell;
          return { x, y: y + (cell % rows) * pitch, from, to: Math.min(from + perCell, block.to) };
        }),
      );
      return { cells, labels, pitch, rows, perCell, height };
    }
  }
}
