// Every name and value that the console puts into SQL goes through here.

/** @param {string[]} parts such as a database and a table */
export function name(...parts) {
  return parts.map((part) => `\`${part.replace(/[\\`]/g, "\\$&")}\``).join(".");
}

/** @param {string} value */
export function text(value) {
  return `'${value.replace(/[\\']/g, "\\$&")}'`;
}

/**
 * A name for the editor, in quotes only if it needs them.
 * @param {string} word
 * @param {Set<string>} keywords in upper case
 */
export function typedName(word, keywords) {
  return /^[A-Za-z_]\w*$/.test(word) && !keywords.has(word.toUpperCase()) ? word : name(word);
}

/** The same for PostgreSQL's dialect, in which a backslash is an ordinary sign. */
export const standard = {
  /** @param {string[]} parts */
  name: (...parts) => parts.map((part) => `"${part.replaceAll('"', '""')}"`).join("."),
  /** @param {string} value */
  text: (value) => `'${value.replaceAll("'", "''")}'`,
};
