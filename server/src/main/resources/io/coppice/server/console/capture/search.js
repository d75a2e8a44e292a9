// The condition for a value that someone typed or pasted, in PostgreSQL's dialect.
import { standard } from "../sql/quoting.js";

const { text } = standard;

/** @param {string} type */
export const isText = (type) => /^(Nullable\(|LowCardinality\()*String/.test(type);

/** @param {string} type */
export const isJson = (type) => /^(Nullable\()?json/.test(type);

/**
 * `['a', 'b']`, as the Query page shows an array, becomes `{"a", "b"}`.
 * @param {string} array
 */
function inBraces(array) {
  return array.replace(/'((?:[^'\\]|\\.)*)'|"(?:[^"\\]|\\.)*"|[[\]]/gs, (token, inner) =>
    token === "["
      ? "{"
      : token === "]"
        ? "}"
        : inner === undefined
          ? token
          : `"${inner.replace(/\\.|"/gs, (/** @type {string} */ sign) => (sign === '"' ? '\\"' : sign))}"`,
  );
}

/**
 * @param {{ sql: string, type: string }} column
 * @param {string} typed
 */
export function matches({ sql, type }, typed) {
  const value = typed.trim();
  const isNull = value.toUpperCase() === "NULL";
  if (isText(type)) {
    return `(${sql}::text IN (${text(typed)}, ${text(value)})${isNull ? ` OR ${sql} IS NULL` : ""})`;
  }
  if (isNull) {
    return `${sql} IS NULL`;
  }
  if (type.includes("Array(")) {
    // It may have other dimensions or bounds than the column, which only its text can be compared with.
    if (/^(\{\s*\{|\[-?\d+:)/.test(value)) {
      return `${sql}::text = ${text(value)}`;
    }
    return /^[[{]/.test(value)
      ? `${sql} = ${text(value[0] === "[" ? inBraces(value) : value)}`
      : `${text(value)} = ANY(${sql})`;
  }
  return `${sql}${isJson(type) ? "::jsonb" : ""} = ${text(value)}`;
}
