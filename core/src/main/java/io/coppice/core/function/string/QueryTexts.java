package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.text.TextBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// SQL without its literals, so that queries of one shape can be grouped. The text need not be
/// valid.
public final class QueryTexts {
    private static final int MOST_DIGITS = 2;
    private static final int LONGEST_NAME = 35;

    private enum Token {
        SPACE,
        LITERAL,
        NAME,
        OTHER
    }

    private final byte[] text;
    private final int end;
    private Token token = Token.OTHER;

    private QueryTexts(byte[] text, int end) {
        this.text = text;
        this.end = end;
    }

    public static List<ScalarFunction> all() {
        List<ScalarFunction> all = new ArrayList<>();
        for (String suffix : List.of("", "KeepNames")) {
            boolean keepsNames = !suffix.isEmpty();
            all.add(
                    function("normalizeQuery" + suffix)
                            .is(
                                    keepsNames
                                            ? "The same, with all names kept."
                                            : "SQL with `?` for its literals and for names that look generated.")
                            .takes(TEXT)
                            .binds(call -> normalized(call, keepsNames, false)));
            all.add(
                    function("_queryTokens" + suffix)
                            .is("The same without spaces, as it is hashed.")
                            .takes(TEXT)
                            .binds(call -> normalized(call, keepsNames, true)));
            all.add(
                    function("normalizedQueryHash" + suffix)
                            .is("A hash that such queries share.")
                            .takes(TEXT)
                            .binds(call ->
                                    call.call("sipHash64", call.as("_queryTokens" + suffix))));
        }
        return all;
    }

    private static Expression normalized(CallSite call, boolean keepsNames, boolean forHash) {
        return call.byRow()
                .changing((text, from, to, out) ->
                        new QueryTexts(text, to).write(from, keepsNames, forHash, out));
    }

    private void write(int from, boolean keepsNames, boolean forHash, TextBuffer out) {
        for (int at = from; at < end; ) {
            int next = scan(at);
            if (token == Token.SPACE) {
                next = skipSpace(next);
                out.append(forHash ? "" : " ");
            } else if (token == Token.LITERAL) {
                int first = next;
                for (int further = afterNextLiteral(next);
                        further > 0;
                        further = afterNextLiteral(next)) {
                    next = further;
                }
                out.append(forHash ? "\0" : "?").append(next == first ? "" : forHash ? "\0" : "..");
                int after = skipSpace(next);
                next = byteAt(after) == ',' ? after : next;
            } else if (token == Token.NAME
                    && !keepsNames
                    && byteAt(next) != '('
                    && looksGenerated(at, next)) {
                out.append(forHash ? "\1" : "`?`");
            } else {
                out.append(text, at, next);
            }
            at = next;
        }
    }

    /// Where a literal ends that follows after a comma, or else 0.
    private int afterNextLiteral(int from) {
        int at = skipSpace(from);
        if (byteAt(at) != ',') {
            return 0;
        }
        at = skipSpace(at + 1);
        at += byteAt(at) == '-' || byteAt(at) == '+' ? 1 : 0;
        int next = at < end ? scan(at) : 0;
        return token == Token.LITERAL ? next : 0;
    }

    private int skipSpace(int from) {
        int at = from;
        while (at < end) {
            int next = scan(at);
            if (token != Token.SPACE) {
                break;
            }
            at = next;
        }
        return at;
    }

    private boolean looksGenerated(int from, int to) {
        int digits = 0;
        for (int at = from; at < to; at++) {
            digits += isDigit(text[at]) ? 1 : isSpace(text[at]) ? MOST_DIGITS + 1 : 0;
        }
        return digits > MOST_DIGITS || to - from > LONGEST_NAME;
    }

    /// Notes the kind of the token that starts here, and gives its end.
    private int scan(int from) {
        int first = text[from];
        int at = from + 1;
        token = Token.SPACE;
        if (isSpace(first)) {
            return at;
        } else if ((first == '-' || first == '/') && byteAt(at) == first) {
            return after(at, "\n");
        } else if (first == '/' && byteAt(at) == '*') {
            return after(at + 1, "*/");
        } else if (first == '\'' || first == '"' || first == '`') {
            token = first == '\'' ? Token.LITERAL : Token.NAME;
            while (at < end && (text[at] != first || byteAt(at + 1) == first)) {
                at += text[at] == '\\' || text[at] == first ? 2 : 1;
            }
            return Math.min(end, at + 1);
        } else if (!isWord(first) && first != '$') {
            token = Token.OTHER;
            return at;
        }
        int number = isDigit(first) ? afterNumber(from) : from;
        if (number > from && !isWord(byteAt(number))) {
            token = Token.LITERAL;
            return number;
        }
        token = Token.NAME;
        while (isWord(byteAt(at))) {
            at++;
        }
        if (first == '$' && byteAt(at) == '$') {
            token = Token.LITERAL;
            return after(at + 1, new String(text, from, at + 1 - from, ISO_8859_1));
        }
        return at;
    }

    private int afterNumber(int from) {
        if (text[from] == '0' && "xXbB".indexOf(byteAt(from + 1)) >= 0) {
            return afterDigits(from + 2, (text[from + 1] | 0x20) == 'x' ? 16 : 2);
        }
        int at = afterDigits(from, 10);
        at = byteAt(at) == '.' ? afterDigits(at + 1, 10) : at;
        int exponent = at + (byteAt(at + 1) == '-' || byteAt(at + 1) == '+' ? 2 : 1);
        return (byteAt(at) | 0x20) == 'e' && isDigit(byteAt(exponent))
                ? afterDigits(exponent, 10)
                : at;
    }

    private int afterDigits(int from, int radix) {
        int at = from;
        while (byteAt(at) == '_' || (byteAt(at) > 0 && Character.digit(byteAt(at), radix) >= 0)) {
            at++;
        }
        return at;
    }

    private int after(int from, String closer) {
        byte[] wanted = closer.getBytes(ISO_8859_1);
        for (int at = from; at + wanted.length <= end; at++) {
            if (Arrays.equals(text, at, at + wanted.length, wanted, 0, wanted.length)) {
                return at + wanted.length;
            }
        }
        return end;
    }

    private int byteAt(int at) {
        return at < end ? text[at] : 0;
    }

    static boolean isSpace(int next) {
        return next == ' ' || (next >= '\t' && next <= '\r');
    }

    private static boolean isDigit(int next) {
        return next >= '0' && next <= '9';
    }

    private static boolean isWord(int next) {
        return next < 0 || next == '_' || Character.isLetterOrDigit(next);
    }
}
