// Finds the passwords in a script.
import { backslashEscapes, statements } from "./statements.js";

const SECRET = new RegExp(
  [
    /\bidentified\s+(by|with)\b/,
    /\b(password|secret\w*)\s*(e?'|\$\w*\$)/,
    /secret_access_key/,
    /(\bcreate\s+cluster\b|\bsource\s*\().*\bpassword\b/,
    /:\/\/[^\s']*@/,
    /[?&][\w-]*(password|token|key|secret|sig|signature)=/,
    /\b(remote(secure)?|(materialized|check_)?postgresql|s3\w*|icebergs3|headers)["`]?\s*\(/,
    /\biceberg["`]?\s*\(\s*'\w+:\/\/[^']*'\s*,/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "is",
);

/** @type {Record<string, string | undefined>} */
const ESCAPES = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", 0: "\0" };

/**
 * A script without the statements that seem to hold a password.
 * @param {string} script
 */
export function withoutPasswords(script) {
  let kept = "";
  let from = 0;
  for (const { to, words } of [...statements(script), { to: script.length, words: [] }]) {
    const piece = script.slice(from, script[to] === ";" ? to + 1 : to);
    kept += SECRET.test(piece) || SECRET.test(words.join(" ")) ? "" : piece;
    from += piece.length;
  }
  return kept;
}

/** @param {string} script */
export const holdsPassword = (script) => withoutPasswords(script) !== script;

/** @param {string} token a name or a string */
function unquoted(token) {
  const dollars = /^(\$\w*\$)(.*)\1$/s.exec(token);
  const [, prefix, quote, inner] = /^(e?)(['"`])(.*)\2$/is.exec(token) ?? [];
  if (!quote) {
    return dollars?.[2] ?? token;
  }
  const escapes = new RegExp(prefix || backslashEscapes() ? `${quote}(${quote})|\\\\(.)` : `${quote}(${quote})`, "gs");
  return inner.replace(escapes, (_, doubled, letter) => doubled ?? ESCAPES[letter] ?? letter);
}

/**
 * @param {string} sql one statement
 * @param {string} user
 * @returns {string | null} the password that it gives that user, if any
 */
export function passwordSetBy(sql, user) {
  const words = statements(sql)[0]?.words ?? [];
  const head = /^ALTER (USER|ROLE) (IF EXISTS )?/i.exec(words.slice(0, 5).join(" "));
  if (!head) {
    return null;
  }
  const [name, ...options] = words.slice(head[2] ? 4 : 2);
  const at = options.findIndex((word, i) => /^(BY|PASSWORD)$/i.test(options[i - 1]) && /^(e?'|\$)/i.test(word));
  if (at < 0 || ![name.toLowerCase(), unquoted(name)].includes(user)) {
    return null;
  }
  // A doubled quote parts a string into two tokens.
  const end = options.findIndex((word, i) => i > at && !word.startsWith("'"));
  return unquoted(options.slice(at, end < 0 ? undefined : end).join(""));
}
