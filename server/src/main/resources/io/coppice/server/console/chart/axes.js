// Scales, and round values to mark on them.
import { short } from "../ui/figures.js";

/** @typedef {{ at: number, label: string }} Tick */

const CHARACTER_PIXELS = 7;
const LABEL_GAP = 8;
const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const MONTH = 30 * DAY;
const TIME_STEPS = [
  1,
  10,
  100,
  1000,
  5000,
  15_000,
  ...[1, 5, 15, 60, 180, 360, 720].map((minutes) => minutes * MINUTE),
  DAY,
  2 * DAY,
  7 * DAY,
  14 * DAY,
];

/**
 * @param {number} min
 * @param {number} max
 * @param {number} from where `min` goes
 * @param {number} to
 * @returns {(value: number) => number}
 */
export function scale(min, max, from, to) {
  return (value) => (min === max ? (from + to) / 2 : from + ((value - min) / (max - min)) * (to - from));
}

/**
 * 1, 2 or 5 times a power of ten.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((times) => times * power >= least) ?? 10);
}

/**
 * @param {number} min
 * @param {number} max
 * @param {number} step
 */
function multiples(min, max, step) {
  const first = Math.ceil(min / step - 1e-9);
  return Array.from({ length: Math.min(Math.floor(max / step + 1e-9) - first + 1, 50) }, (_, i) => (first + i) * step);
}

/**
 * @param {number} min
 * @param {number} max
 * @param {number} step
 * @returns {Tick[]}
 */
export function numberTicks(min, max, step) {
  const isCoarse = Math.max(-min, max) < 100 * step;
  return multiples(min, max, step).map((at) => ({
    at,
    label: isCoarse ? short(at) : String(Number(at.toPrecision(15))),
  }));
}

/**
 * @param {number} min
 * @param {number} max
 * @param {number} most
 * @returns {Tick[]}
 */
function timeTicks(min, max, most) {
  const least = (max - min) / most;
  /** @type {(at: number, from: number, to: number) => Tick} */
  const tick = (at, from, to) => ({ at, label: new Date(at).toISOString().slice(from, to).replace("T", " ") });
  const step = TIME_STEPS.find((each) => each >= least);
  if (step) {
    const [from, to] = step >= DAY ? [0, 10] : step >= MINUTE ? [5, 16] : [11, step >= 1000 ? 19 : 23];
    return multiples(min, max, step).map((at) => tick(at, from, to));
  }
  const months = [1, 2, 3, 6, 12].find((count) => count * MONTH >= least) ?? 12 * roundStep(least / (12 * MONTH));
  /** @param {number} time */
  const monthOf = (time) => 12 * (new Date(time).getUTCFullYear() - 1970) + new Date(time).getUTCMonth();
  return multiples(monthOf(min - 1) + 1, monthOf(max), months).map((month) => tick(Date.UTC(1970, month), 0, 7));
}

/**
 * @param {"number" | "time"} family
 * @param {number} min
 * @param {number} max above `min`
 * @param {number} width in pixels
 */
export function ticksAlong(family, min, max, width) {
  const most = Math.max(2, width / 100);
  return family === "time" ? timeTicks(min, max, most) : numberTicks(min, max, roundStep((max - min) / most));
}

/**
 * Every tick, or every second or third one, so that no two labels touch and none is cut off.
 * @param {Tick[]} ticks in pixels, from the left
 * @param {number} width
 */
export function apart(ticks, width) {
  /** @param {Tick} tick */
  const half = ({ label }) => (CHARACTER_PIXELS * label.length) / 2;
  const inside = ticks.filter((tick) => half(tick) <= Math.min(tick.at, width - tick.at));
  for (let every = 1; ; every++) {
    const kept = inside.filter((_, i) => i % every === 0);
    if (kept.every((tick, i) => i === 0 || tick.at - kept[i - 1].at >= half(tick) + half(kept[i - 1]) + LABEL_GAP)) {
      return kept;
    }
  }
}
