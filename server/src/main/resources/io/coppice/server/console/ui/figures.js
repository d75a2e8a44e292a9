// Numbers, as people read them.

const WHOLE = new Intl.NumberFormat("en-US");
const SHORT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB", "PB"];

/** @param {number} value */
export const whole = (value) => WHOLE.format(value);

/** @param {number} value */
export const short = (value) => SHORT.format(value);

/**
 * @param {number} value
 * @param {string} noun
 */
export const counted = (value, noun) => `${whole(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {number} value */
export function bytes(value) {
  const power = value < 1 ? 0 : Math.min(Math.floor(Math.log10(value + value / 2000) / 3), BYTE_UNITS.length - 1);
  return `${Number((value / 1000 ** power).toPrecision(3))} ${BYTE_UNITS[power]}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 1) {
    return seconds < 0.001 ? "<1 ms" : `${Math.round(seconds * 1000)} ms`;
  }
  const [size, unit] =
    seconds < 120 ? [1, "s"] : seconds < 7200 ? [60, "min"] : seconds < 172800 ? [3600, "h"] : [86400, "days"];
  return `${Number((seconds / size).toFixed(1))} ${unit}`;
}

/**
 * A share that is not quite none or all never rounds to either.
 * @param {number} part
 * @param {number} total
 */
export function percent(part, total) {
  const share = total === 0 ? 0 : (100 * part) / total;
  if (share > 0 && share < 0.1) {
    return "<0.1%";
  }
  return share < 100 && share > 99.9 ? ">99.9%" : `${Number(share.toFixed(1))}%`;
}

/**
 * @param {string} text
 * @param {number} longest
 */
export const cut = (text, longest) => (text.length > longest ? `${text.slice(0, Math.max(longest - 1, 0))}…` : text);

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} figure
 */
export const sum = (items, figure) => items.reduce((total, item) => total + figure(item), 0);

/**
 * The least and the greatest of the finite values.
 * @param {number[]} values
 */
export function extent(values) {
  const finite = values.filter(Number.isFinite);
  return [finite.reduce((a, b) => Math.min(a, b), Infinity), finite.reduce((a, b) => Math.max(a, b), -Infinity)];
}
