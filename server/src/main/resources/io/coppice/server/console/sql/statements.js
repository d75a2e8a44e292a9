// Splits a script at the semicolons that are outside quotes, comments and the data of an INSERT.
import { doubtfulRest, endOfData, formatOfData } from "./inline-data.js";

const TOKEN =
  /'(?:[^'\\]|\\.)*'?|`(?:[^`\\]|\\.)*`?|"(?:[^"\\]|\\.)*"?|(\$(?:[a-z_]\w*)?\$).*?(?:\1|$)|(?:--|# |#!)[^\n]*|\/\*|[\w$\x80-\ufefe]+|\S/gis;

// In PostgreSQL's dialect a backslash escapes only after E, and # is an operator.
const STANDARD_TOKEN =
  /\be'(?:[^'\\]|\\.)*'?|'[^']*'?|`[^`]*`?|"[^"]*"?|(\$(?:[a-z_]\w*)?\$).*?(?:\1|$)|--[^\n]*|\/\*|[\w$\x80-\ufefe]+|\S/gis;
const SETS_DIALECT = /^(?:\s|--[^\n]*\n)*SET\b.*\bdialect\s*=\s*'?(\w*)/is;

let firstTokens = TOKEN;
let sessionTokens = TOKEN;

/**
 * The tokens of the statements that follow one.
 * @param {string} sql
 * @param {RegExp} before
 */
function tokensAfter(sql, before) {
  const dialect = SETS_DIALECT.exec(sql)?.[1].toLowerCase();
  return dialect === undefined ? before : dialect === "postgresql" ? STANDARD_TOKEN : TOKEN;
}

/**
 * Notes that the session has run a statement, which may have changed its dialect.
 * @param {string} sql
 */
export function follow(sql) {
  sessionTokens = tokensAfter(sql, sessionTokens);
}

/**
 * Notes that a new session begins.
 * @param {string} [dialect] the user's default, once that is known
 */
export function beginSession(dialect) {
  firstTokens = dialect === undefined ? firstTokens : dialect === "postgresql" ? STANDARD_TOKEN : TOKEN;
  sessionTokens = firstTokens;
}

export const backslashEscapes = () => sessionTokens === TOKEN;

/**
 * Block comments nest.
 * @param {string} script
 * @param {number} from just inside one
 */
function endOfComment(script, from) {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = from;
  for (let depth = 1; depth > 0;) {
    const mark = marks.exec(script);
    if (!mark) {
      return script.length;
    }
    depth += mark[0] === "/*" ? 1 : -1;
  }
  return marks.lastIndex;
}

/** @typedef {{ from: number, to: number, sql: string, verb: string, words: string[], doubtfulRest?: string }} Statement `verb` is its first word, in upper case. `words` are its tokens, without comments and data. `doubtfulRest` follows its rows, and may be more of them */

/**
 * @param {string} script
 * @returns {Statement[]} each with the comments before it
 */
export function statements(script) {
  /** @type {Statement[]} */
  const found = [];
  let from = -1;
  /** @type {string[]} */
  let words = [];
  /** @param {number} to */
  function end(to) {
    if (words.length > 0) {
      found.push({ from, to, sql: script.slice(from, to), verb: words[0].toUpperCase(), words });
    }
    from = -1;
    words = [];
  }
  let tokens = new RegExp(sessionTokens);
  for (let token = tokens.exec(script); token; token = tokens.exec(script)) {
    from = from < 0 ? token.index : from;
    if (token[0] === ";") {
      tokens = new RegExp(tokensAfter(script.slice(from, token.index), tokens));
      tokens.lastIndex = token.index + 1;
      end(token.index);
    } else if (token[0] === "/*") {
      tokens.lastIndex = endOfComment(script, tokens.lastIndex);
    } else if (!/^(--|# |#!)/.test(token[0])) {
      words.push(token[0]);
      const format = formatOfData(words);
      if (format) {
        tokens.lastIndex = endOfData(script, tokens.lastIndex, format);
        end(tokens.lastIndex);
        found[found.length - 1].doubtfulRest = doubtfulRest(script, tokens.lastIndex, format);
      }
    }
  }
  end(script.trimEnd().length);
  return found;
}

/**
 * The statement that a cursor is in, or whose last line it is on, or else the next.
 * @param {string} script
 * @param {number} cursor
 */
export function statementAt(script, cursor) {
  const all = statements(script);
  const ending = all.findLast(({ to }) => to <= cursor && !script.slice(to, cursor).includes("\n"));
  return (
    all.find(({ from, to }) => from <= cursor && cursor <= to) ??
    ending ??
    all.find(({ to }) => cursor < to) ??
    all.at(-1)
  );
}
