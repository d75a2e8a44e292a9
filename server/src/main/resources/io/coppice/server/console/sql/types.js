// What the console needs to know of a column's type.

/** @typedef {"number" | "time" | "text"} Family */

/**
 * @param {string} type
 * @returns {Family}
 */
export function familyOf(type) {
  const inner = type.replace(/^((Nullable|LowCardinality)\(|SimpleAggregateFunction\(\w+, )+/, "");
  return /^(U?Int\d|Float|Decimal)/.test(inner) ? "number" : inner.startsWith("Date") ? "time" : "text";
}

/**
 * A value's place on an axis, or NaN. A time counts in milliseconds, by the clock that it is printed in.
 * @param {string | null} value
 * @param {Family} family
 */
export function placeOf(value, family) {
  if (value === null) {
    return NaN;
  }
  return family === "time" ? Date.parse(value.includes(" ") ? `${value.replace(" ", "T")}Z` : value) : Number(value);
}
