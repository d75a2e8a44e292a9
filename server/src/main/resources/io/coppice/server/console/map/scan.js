// One scan's rows of system.skipping_map, as a line of granules numbered through all its parts.
import { sum } from "../ui/figures.js";

/**
 * @typedef {object} MapRow
 * @property {number} scan
 * @property {string} database
 * @property {string} table
 * @property {string} part
 * @property {string} outcome
 * @property {string} reason
 * @property {number} granules
 * @property {number} read_rows
 * @property {number[]} run_starts
 * @property {number[]} run_lengths
 */
/** @typedef {{ from: number, to: number }} Span granules, without the one at `to` */
/** @typedef {{ outcome: (typeof OUTCOMES)[number], reason: string }} GranuleOutcome */

/** From the cheapest to the most wasteful, and then what a stopped statement left undecided. */
export const OUTCOMES = [
  { name: "skipped", title: "Skipped", colour: "var(--skipped)", cost: 0 },
  { name: "answered", title: "Answered from statistics", colour: "var(--answered)", cost: 1 },
  { name: "read", title: "Read", colour: "var(--read)", cost: 2 },
  { name: "read in vain", title: "Read in vain", colour: "var(--vain)", cost: 3 },
  { name: "not reached", title: "Not reached", colour: "var(--unreached)", cost: 4 },
];

/**
 * The spans that meet another.
 * @template {Span} S
 * @param {S[]} spans in order
 * @param {Span} within
 */
function meeting(spans, { from, to }) {
  /** @param {(span: S) => boolean} isPast */
  function first(isPast) {
    let [low, high] = [0, spans.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      [low, high] = isPast(spans[middle]) ? [low, middle] : [middle + 1, high];
    }
    return low;
  }
  return spans.slice(
    first((span) => span.to > from),
    first((span) => span.from >= to),
  );
}

export class Scan {
  /** @type {(Span & { name: string })[]} */
  parts = [];
  /** @type {(Span & { fate: GranuleOutcome })[]} */
  #runs = [];
  granules = 0;

  /** @param {MapRow[]} rows in the table's order */
  constructor(rows) {
    this.database = rows[0].database;
    this.table = rows[0].table;
    this.rowsRead = sum(rows, (row) => row.read_rows);
    /** @type {Map<string, GranuleOutcome>} */
    const fates = new Map();
    for (const [name, own] of Map.groupBy(rows, (row) => row.part)) {
      const from = this.granules;
      for (const { outcome, reason, granules, run_starts: starts, run_lengths: lengths } of own) {
        const fate = fates.get(outcome + reason) ?? {
          outcome: OUTCOMES.find((each) => each.name === outcome) ?? OUTCOMES[0],
          reason,
        };
        fates.set(outcome + reason, fate);
        starts.forEach((start, i) => this.#runs.push({ from: from + start, to: from + start + lengths[i], fate }));
        this.granules += granules;
      }
      this.parts.push({ name, from, to: this.granules });
    }
    this.#runs.sort((a, b) => a.from - b.from);
  }

  /** @param {Span} span */
  partsIn(span) {
    return meeting(this.parts, span);
  }

  /**
   * @param {Span} span
   * @returns {[GranuleOutcome, number][]} the granules of each fate, the cheapest first
   */
  tally(span) {
    /** @type {Map<GranuleOutcome, number>} */
    const counts = new Map();
    for (const { from, to, fate } of meeting(this.#runs, span)) {
      counts.set(fate, (counts.get(fate) ?? 0) + Math.min(to, span.to) - Math.max(from, span.from));
    }
    return [...counts].sort(([a, ofA], [b, ofB]) => a.outcome.cost - b.outcome.cost || ofB - ofA);
  }
}

/**
 * @param {[GranuleOutcome, number][]} tally
 * @returns {number[]} the granules of each of the outcomes
 */
export function byOutcome(tally) {
  return OUTCOMES.map((outcome) => sum(tally, ([fate, count]) => (fate.outcome === outcome ? count : 0)));
}
