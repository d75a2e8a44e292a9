package io.coppice.postgres.dialect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.syntax.ExpressionSyntax.StringLiteral;
import io.coppice.sql.syntax.Position;
import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Steps over text one lexeme at a time, by PostgreSQL's rules.
///
/// Drivers quote values by these rules, where a backslash is an ordinary character. Read by
/// ClickHouse's, such a value could end its string and become SQL. So this class alone decides
/// where a string, a quoted name or a comment of this dialect ends.
public final class PostgresScanner {
    public enum Lexeme {
        /// A keyword, a name or digits.
        WORD,
        STRING,
        QUOTED_NAME,
        PARAMETER,
        /// One character.
        SYMBOL,
        END
    }

    private static final String BLANKS = " \t\r\n\f\u000B\u00A0\uFEFF";
    private static final Pattern DOLLAR_QUOTE =
            Pattern.compile("\\$(?:[\\p{L}_][\\p{L}_0-9]*+)?\\$");
    private static final Pattern CHARACTER_CODE =
            Pattern.compile(
                    "\\\\(?:([0-7]{1,3})|x(\\p{XDigit}{1,2})|(?:u\\p{XDigit}{4})(?:\\\\u\\p{XDigit}{4})*+|U(00(?:0\\p{XDigit}|10)\\p{XDigit}{4}))");

    private static final Pattern UNICODE_ESCAPE =
            Pattern.compile("(?i)\\s*+UESCAPE\\s*+'[^\\s'\"+0-9a-f\\x{10000}-\\x{10FFFF}]'");
    private static final Pattern CODE_POINT =
            Pattern.compile(
                    "\\+?((?<=\\+)(?:0\\p{XDigit}|10)\\p{XDigit}{4}|(?<!\\+)\\p{XDigit}{4})");

    private final String text;
    private Lexeme lexeme = Lexeme.END;
    private int start;
    private int end;
    private int counted;
    private int line;
    private int column;

    /// @param origin where the text stands in a longer one
    public PostgresScanner(String text, Position origin) {
        this.text = text;
        this.line = origin.line();
        this.column = origin.column();
    }

    /// Moves to the next lexeme, and says whether there is one.
    public boolean next() {
        skipBlanks();
        start = end;
        lexeme = start == text.length() ? Lexeme.END : read(text.charAt(start));
        return lexeme != Lexeme.END;
    }

    /// Has the next lexeme be the first from an offset on.
    void moveTo(int offset) {
        end = offset;
    }

    public Lexeme lexeme() {
        return lexeme;
    }

    public int start() {
        return start;
    }

    public int end() {
        return end;
    }

    /// The character of a symbol, and zero for any other lexeme.
    public char symbol() {
        return lexeme == Lexeme.SYMBOL ? text.charAt(start) : 0;
    }

    /// Whether the lexeme is this word, in any letter case.
    public boolean is(String word) {
        return end - start == word.length()
                && text.regionMatches(true, start, word, 0, word.length());
    }

    public String written() {
        return text.substring(start, end);
    }

    public String upperCase() {
        return written().toUpperCase(Locale.ROOT);
    }

    /// The place of an offset, which may not lie before the last one asked for.
    public Position position(int offset) {
        for (; counted < offset; counted++) {
            if (text.charAt(counted) == '\n') {
                line++;
                column = 1;
            } else if (!Character.isLowSurrogate(text.charAt(counted))) {
                column++;
            }
        }
        return new Position(line, column);
    }

    private void skipBlanks() {
        while (end < text.length()) {
            if (BLANKS.indexOf(text.charAt(end)) >= 0) {
                end++;
            } else if (text.startsWith("--", end)) {
                while (end < text.length() && !at('\n') && !at('\r')) {
                    end++;
                }
            } else if (text.startsWith("/*", end)) {
                skipBlockComment();
            } else {
                return;
            }
        }
    }

    private void skipBlockComment() {
        start = end;
        end += 2;
        for (int open = 1; open > 0; ) {
            if (end >= text.length()) {
                throw error("this comment has no closing */");
            }
            int change = text.startsWith("/*", end) ? 1 : text.startsWith("*/", end) ? -1 : 0;
            open += change;
            end += change == 0 ? 1 : 2;
        }
    }

    private boolean at(char wanted) {
        return end < text.length() && text.charAt(end) == wanted;
    }

    private Lexeme read(char first) {
        end++;
        switch (first) {
            case '\'' -> {
                skipQuoted(first, false);
                return Lexeme.STRING;
            }
            case '"', '`' -> {
                skipQuoted(first, false);
                checkName(first);
                return Lexeme.QUOTED_NAME;
            }
            case '$' -> {
                return afterDollar();
            }

            default -> {}
        }
        if ((first == 'e' || first == 'E') && at('\'')) {
            end++;
            skipQuoted('\'', true);
            return Lexeme.STRING;
        }
        if ((first == 'u' || first == 'U')
                && (text.startsWith("&'", end) || text.startsWith("&\"", end))) {
            char quote = text.charAt(end + 1);
            end += 2;
            skipQuoted(quote, false);
            Matcher escape = match(UNICODE_ESCAPE, end, text.length());
            end = escape == null ? end : escape.end();
            return quote == '"' ? Lexeme.QUOTED_NAME : Lexeme.STRING;
        }
        if (!isWordPart(first)) {
            return Lexeme.SYMBOL;
        }
        while (end < text.length() && isWordPart(text.charAt(end))) {
            end++;
        }
        return Lexeme.WORD;
    }

    private static boolean isWordPart(char next) {
        return next > 127
                ? BLANKS.indexOf(next) < 0
                : next == '_' || next == '$' || Character.isLetterOrDigit(next);
    }

    private void skipQuoted(char quote, boolean escapes) {
        while (end < text.length()) {
            char next = text.charAt(end++);
            if (next == quote && !at(quote)) {
                return;
            }
            end += next == quote || (escapes && next == '\\') ? 1 : 0;
        }
        throw error("this string or name has no closing quote");
    }

    private void checkName(char quote) {
        if (end - start == 2) {
            throw error("this name is empty");
        }
        // PostgreSQL has no backticks, so a driver takes a quote inside them to start a string.
        if (quote == '`' && written().chars().anyMatch(inside -> "'\"\\".indexOf(inside) >= 0)) {
            throw error("a name in backticks may hold no quote or backslash. Use double quotes");
        }
    }

    private Lexeme afterDollar() {
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            end++;
        }
        if (end > start + 1) {
            return Lexeme.PARAMETER;
        }
        Matcher tag = match(DOLLAR_QUOTE, start, text.length());
        int close = tag == null ? -1 : text.indexOf(tag.group(), tag.end());
        if (tag == null || close < 0) {
            throw error("this $ starts neither a parameter nor a string that ends");
        }
        end = close + tag.group().length();
        return Lexeme.STRING;
    }

    private @Nullable Matcher match(Pattern pattern, int from, int to) {
        Matcher matcher = pattern.matcher(text).region(from, to);
        return matcher.lookingAt() ? matcher : null;
    }

    /// Whether it is a string that every dialect reads alike.
    public boolean isPlainString() {
        return text.charAt(start) == '\'' && text.indexOf('\\', start, end) < 0;
    }

    /// What a string or a quoted name holds.
    public StringLiteral content(Position position) {
        char first = text.charAt(start);
        if (first == '$') {
            int tag = text.indexOf('$', start + 1) + 1 - start;
            return StringLiteral.of(text.substring(start + tag, end - tag), position);
        }
        if (first == 'u' || first == 'U') {
            return StringLiteral.of(withCodePoints(), position);
        }
        if (Character.isLetter(first)) {
            return new StringLiteral(unescaped().toString(ISO_8859_1), position);
        }
        String quote = String.valueOf(first);
        return StringLiteral.of(
                text.substring(start + 1, end - 1).replace(quote + quote, quote), position);
    }

    /// The content of `U&'d\0061t\+000061'`, which may name another escape after UESCAPE.
    private String withCodePoints() {
        char quote = text.charAt(start + 2);
        int close = start + 3;
        while (text.charAt(close) != quote
                || (close + 1 < end && text.charAt(close + 1) == quote)) {
            close += text.charAt(close) == quote ? 2 : 1;
        }
        char escape = close + 1 == end ? '\\' : text.charAt(end - 2);
        StringBuilder content = new StringBuilder();
        for (int at = start + 3; at < close; at++) {
            char next = text.charAt(at);
            if (next == escape && text.charAt(at + 1) != escape) {
                Matcher code = match(CODE_POINT, at + 1, close);
                if (code == null) {
                    throw error("a Unicode escape has four hexadecimal digits, or a plus and six");
                }
                content.appendCodePoint(Integer.parseInt(code.group(1), 16));
                at = code.end() - 1;
            } else {
                content.append(next);
                at += next == escape || next == quote ? 1 : 0;
            }
        }
        if (content.isEmpty()
                ? quote == '"'
                : content.indexOf("\0") >= 0 || !UTF_8.newEncoder().canEncode(content)) {
            throw error("these escapes give no valid text");
        }
        return content.toString();
    }

    private ByteArrayOutputStream unescaped() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int from = start + 2;
        for (int at = from; at < end - 1; ) {
            char next = text.charAt(at);
            if (next != '\\' && next != '\'') {
                at++;
                continue;
            }
            bytes.writeBytes(text.substring(from, at).getBytes(UTF_8));
            char escaped = text.charAt(at + 1);
            Matcher code = match(CHARACTER_CODE, at, end - 1);
            int control = "bfnrt".indexOf(escaped);
            if (code != null) {
                bytes.writeBytes(decoded(code));
            } else if (escaped == 'u' || escaped == 'U') {
                throw error("\\u needs four hexadecimal digits, and \\U eight");
            } else if (control >= 0) {
                bytes.write("\b\f\n\r\t".charAt(control));
            }
            // Any other escaped character stands for itself, and so begins the next run.
            from = code != null ? code.end() : at + (control >= 0 ? 2 : 1);
            at = Math.max(from, at + 2);
        }
        bytes.writeBytes(text.substring(from, end - 1).getBytes(UTF_8));
        return bytes;
    }

    private static byte[] decoded(Matcher code) {
        if (code.group(1) != null) {
            return new byte[] {(byte) Integer.parseInt(code.group(1), 8)};
        }
        if (code.group(2) != null) {
            return new byte[] {(byte) Integer.parseInt(code.group(2), 16)};
        }
        String characters =
                code.group(3) != null
                        ? Character.toString(Integer.parseInt(code.group(3), 16))
                        : new String(
                                HexFormat.of().parseHex(code.group().replace("\\u", "")), UTF_16BE);
        return characters.getBytes(UTF_8);
    }

    private CoppiceException error(String problem) {
        return position(start).error(ErrorCode.SYNTAX_ERROR, "Syntax error: " + problem + ".");
    }
}
