// Colours SQL by its tokens. The server's parser is the judge of the rest.
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

/** @import { StringStream } from "@codemirror/language" */
/** @typedef {{ quote: string, comments: number }} Open what an earlier line left open */

/** The grammar has these as keywords, but they are far more often the names of columns. */
const USUALLY_NAMES = new Set(["ID", "DATE", "TIME", "TIMESTAMP", "KEY", "NAME", "TYPE", "VALUE", "AT"]);

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, class: "sql-keyword" },
  { tag: tags.string, class: "sql-string" },
  { tag: tags.number, class: "sql-number" },
  { tag: tags.comment, class: "sql-comment" },
  { tag: tags.macroName, class: "sql-function" },
]);

/**
 * @param {StringStream} line
 * @param {Open} open
 * @param {Set<string>} keywords
 */
function token(line, open, keywords) {
  if (!open.quote && line.match("/*")) {
    open.comments++;
    return "comment";
  }
  if (open.comments > 0) {
    if (line.match("*/")) {
      open.comments--;
    } else {
      line.next();
    }
    return "comment";
  }
  const quote = open.quote || line.eat(/['"`]/);
  if (quote) {
    open.quote = quote;
    while (open.quote && !line.eol()) {
      const next = line.next();
      if (next === "\\") {
        line.next();
      } else if (next === quote) {
        open.quote = "";
      }
    }
    return quote === "'" ? "string" : null;
  }
  if (line.match(/^(--|# |#!).*/)) {
    return "comment";
  }
  if (line.match(/^\d[\w.]*/)) {
    return "number";
  }
  if (!line.match(/^[\p{L}_][\p{L}\w$]*/u)) {
    line.next();
    return null;
  }
  const word = line.current().toUpperCase();
  if (line.peek() === "(") {
    return "macroName";
  }
  return keywords.has(word) && !USUALLY_NAMES.has(word) ? "keyword" : null;
}

/** @param {Set<string>} keywords */
export function sqlLanguage(keywords) {
  return [
    StreamLanguage.define({
      startState: () => ({ quote: "", comments: 0 }),
      token: (line, open) => token(line, open, keywords),
      languageData: { commentTokens: { line: "--" } },
    }),
    syntaxHighlighting(COLOURS),
  ];
}
