// Puts the ends of ranges on a line.
import { scale, ticksAlong } from "../chart/axes.js";
import { familyOf, placeOf } from "../sql/types.js";
import { cut, extent } from "../ui/figures.js";

/** @import { Tick } from "../chart/axes.js" */

/**
 * The order of a type's values, by their text. An enum's is that of its numbers.
 * @param {string} type
 * @returns {(a: string, b: string) => number}
 */
function orderOf(type) {
  const entries = [...type.matchAll(/'((?:[^'\\]|\\.)*)' = (-?\d+)/g)];
  const numbers = new Map(entries.map(([, label, number]) => [label.replace(/\\(.)/g, "$1"), Number(number)]));
  /** @param {string} value */
  const key = (value) =>
    numbers.get(value) ?? (familyOf(type) === "number" ? Number(value.replace("inf", "Infinity")) : value);
  return (a, b) => (key(a) < key(b) ? -1 : key(a) > key(b) ? 1 : 0);
}

/**
 * Numbers and times go by value. All else goes by rank, and so do numbers that a double cannot place.
 * @param {string[]} ends
 * @param {string} type
 * @param {number} from in pixels
 * @param {number} to
 * @returns {{ x: (end: string) => number, ticks: Tick[] }}
 */
export function axisOf(ends, type, from, to) {
  const family = familyOf(type);
  const places = ends.map((end) => placeOf(end, family));
  const [min, max] = extent(places);
  if (family !== "text" && min < max && places.every(Number.isFinite)) {
    const x = scale(min, max, from, to);
    return {
      x: (end) => x(placeOf(end, family)),
      ticks: ticksAlong(family, min, max, to - from).map(({ at, label }) => ({ at: x(at), label })),
    };
  }
  const distinct = [...new Set(ends)].sort(orderOf(type));
  const x = scale(0, distinct.length - 1, from, to);
  const byEnd = new Map(distinct.map((end, rank) => [end, x(rank)]));
  const every = Math.ceil((110 * distinct.length) / (to - from));
  return {
    x: (end) => byEnd.get(end) ?? from,
    ticks: distinct.flatMap((end, rank) => (rank % every === 0 ? [{ at: x(rank), label: cut(end || "''", 12) }] : [])),
  };
}
