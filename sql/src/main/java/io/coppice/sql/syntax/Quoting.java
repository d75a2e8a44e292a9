package io.coppice.sql.syntax;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/// Writes names and strings so that the parser reads them back unchanged, whatever they hold.
public final class Quoting {
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    /// Words that mean something else where a name may stand.
    private static final Set<String> RESERVED =
            Set.of(
                    "all",
                    "and",
                    "as",
                    "case",
                    "cast",
                    "distinct",
                    "else",
                    "exists",
                    "false",
                    "from",
                    "in",
                    "inf",
                    "interval",
                    "nan",
                    "not",
                    "null",
                    "on",
                    "or",
                    "select",
                    "then",
                    "true",
                    "when",
                    "where",
                    "with",
                    "both",
                    "leading",
                    "trailing");

    private Quoting() {}

    /// The name, in backticks if it needs them.
    public static String name(String name) {
        boolean plain =
                PLAIN_NAME.matcher(name).matches()
                        && !RESERVED.contains(name.toLowerCase(Locale.ROOT));
        return plain ? name : backticked(name);
    }

    public static String backticked(String name) {
        return quote(name, '`', false);
    }

    public static String string(String text) {
        return quote(text, '\'', false);
    }

    static String string(ExpressionSyntax.StringLiteral literal) {
        String text = literal.text();
        boolean isUtf8 = Arrays.equals(text.getBytes(StandardCharsets.UTF_8), literal.toBytes());
        return isUtf8 ? string(text) : quote(literal.bytes(), '\'', true);
    }

    private static String quote(String text, char quote, boolean escapeHighBytes) {
        StringBuilder out = new StringBuilder().append(quote);
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            int control = "\b\f\n\r\t\0".indexOf(next);
            if (control >= 0) {
                out.append('\\').append("bfnrt0".charAt(control));
            } else if (next == quote || next == '\\') {
                out.append('\\').append(next);
            } else if (escapeHighBytes && next >= 0x80) {
                out.append("\\x").append(Integer.toHexString(next).toUpperCase(Locale.ROOT));
            } else {
                out.append(next);
            }
        }
        return out.append(quote).toString();
    }
}
