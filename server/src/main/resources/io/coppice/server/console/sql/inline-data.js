// Finds the rows that follow `INSERT ... FORMAT name`. They are not SQL, so any sign may stand in them.

const AFTER_A_COLUMN =
  /^(FORMAT|FROM|AS|AND|OR|NOT|IN|IS|I?LIKE|BETWEEN|THEN|ELSE|WHEN|END|ASC|DESC|WHERE|GROUP|HAVING|ORDER|LIMIT|UNION|SETTINGS)$/;
const VERBS =
  "SELECT|WITH|FROM|INSERT|UPDATE|DELETE|MERGE|CREATE|ALTER|DROP|UNDROP|TRUNCATE|RENAME|EXCHANGE|ATTACH|DETACH|OPTIMIZE|SHOW|DESC|DESCRIBE|EXISTS|EXPLAIN|ADVISE|CHECK|USE|SET|BEGIN|START|COMMIT|ROLLBACK|GRANT|REVOKE|SYSTEM|KILL|BACKUP|RESTORE";

// Rows end at a line that holds only `;`, or at an empty line. One that more rows follow does not end them.
const END = String.raw`(?<=\n)(?=;[ \r]*(?:\n|$)|\r?\n\s*(?:$|--\s|/\*|(?:${VERBS})(?:[\s;]|$)))`;
const IN_CSV = new RegExp(String.raw`${END}|(?<=[\n,;|\t "])"[^"]*"`, "gi");
const IN_JSON = new RegExp(String.raw`${END}|(?=;)|"(?:[^"\\]|\\.)*"`, "gi");
const IN_OTHERS = new RegExp(END, "gi");

/**
 * @param {string[]} words a statement's tokens so far
 * @returns {string | null} in upper case, if the last of them names the format of rows that follow
 */
export function formatOfData(words) {
  if (words.at(-2)?.toUpperCase() !== "FORMAT" || words[0].toUpperCase() !== "INSERT") {
    return null;
  }
  const head = words.map((word) => word.toUpperCase());
  const [before, , format] = head.slice(-3);
  const depth = head.filter((word) => word === "(").length - head.filter((word) => word === ")").length;
  const readsInput = head.some((word, i) => word === "INPUT" && head[i + 1] === "(");
  const takesRows = readsInput || !head.some((word) => word === "SELECT" || word === "WITH");
  // A table, a column or a setting may be called format. Values are written as SQL is.
  const isName = depth > 0 || ["INTO", ".", "=", "SET", ","].includes(before) || AFTER_A_COLUMN.test(format);
  return takesRows && !isName && /^[A-Z]\w+$/.test(format) && format !== "VALUES" ? format : null;
}

/**
 * @param {string} script
 * @param {number} from just after the format's name
 * @param {string} format
 */
export function endOfData(script, from, format) {
  if (/^[ \t]*;/.test(script.slice(from))) {
    return from;
  }
  const marks = format.startsWith("CSV") ? IN_CSV : format.includes("JSON") ? IN_JSON : IN_OTHERS;
  marks.lastIndex = from;
  for (let mark = marks.exec(script); mark; mark = marks.exec(script)) {
    if (mark[0] === "") {
      return mark.index;
    }
  }
  return script.length;
}

/**
 * What follows rows, if it may be more rows: anything after an empty line, and anything right after a line with only
 * `;`, which is also an empty row of some CSV. That line and then an empty one end rows beyond doubt.
 * @param {string} script
 * @param {number} end of the rows
 * @param {string} format
 */
export function doubtfulRest(script, end, format) {
  const rest = script.slice(end, end + 1000);
  const isCertain =
    format.includes("JSON") ||
    script[end - 1] !== "\n" ||
    /^;[ \r]*\n\r?\n/.test(rest) ||
    !/[^\s;]/.test(script.slice(end));
  return isCertain ? undefined : rest.replace(/^;/, "");
}
