package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableName;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/// Reads the values of single tokens: names, strings and numbers.
public final class Lexemes {
    private static final int LONGEST_NUMBER = 2000;

    /// A string or a name whose content its lexer has read already.
    public static final class Quoted extends CommonToken {
        private final transient ExpressionSyntax.StringLiteral content;

        public Quoted(int type, String written, ExpressionSyntax.StringLiteral content) {
            super(type, written);
            this.content = content;
        }
    }

    /// A word that, as a name, means its spelling in lower case.
    public static final class Folded extends CommonToken {
        public Folded(Token word) {
            super(word);
        }
    }

    private Lexemes() {}

    public static Position position(Token token) {
        return new Position(token.getLine(), token.getCharPositionInLine() + 1);
    }

    public static Position position(ParserRuleContext context) {
        return position(context.getStart());
    }

    /// The name in a rule of one token.
    public static String name(ParserRuleContext context) {
        return context.getStart() instanceof Folded word ? folded(word.getText()) : word(context);
    }

    /// The same in the letter case that was written, for what names no object, such as a format.
    static String word(ParserRuleContext context) {
        Token token = context.getStart();
        return token.getType() == SqlLexer.QUOTED_IDENTIFIER
                ? string(token).text()
                : token.getText();
    }

    /// PostgreSQL lowers the letters of ASCII alone.
    public static String folded(String word) {
        char[] letters = word.toCharArray();
        for (int i = 0; i < letters.length; i++) {
            letters[i] =
                    letters[i] >= 'A' && letters[i] <= 'Z'
                            ? (char) (letters[i] + 'a' - 'A')
                            : letters[i];
        }
        return new String(letters);
    }

    static List<String> names(List<SqlParser.IdentifierContext> identifiers) {
        return identifiers.stream().map(Lexemes::name).toList();
    }

    static List<String> names(SqlParser.@Nullable NamesContext list) {
        return list == null ? List.of() : names(list.identifier());
    }

    /// A column's name, which has a dot if it is part of a Nested one.
    static String columnName(SqlParser.ColumnNameContext context) {
        return String.join(".", names(context.identifier()));
    }

    static TableName tableName(SqlParser.TableNameContext context) {
        return TableName.of(
                names(context.identifier()), position(context), context.ONLY_TABLE() != null);
    }

    public static String text(TerminalNode string) {
        return string(string.getSymbol()).text();
    }

    /// The content of a quoted token. An unknown escape such as `\%` keeps its backslash, for LIKE
    /// and regular expressions to read.
    static ExpressionSyntax.StringLiteral string(Token token) {
        if (token instanceof Quoted read) {
            return read.content;
        }
        String quoted = ExpressionSyntax.StringLiteral.of(token.getText(), Position.START).bytes();
        char quote = quoted.charAt(0);
        int end = quoted.length() - 1;
        StringBuilder out = new StringBuilder(end);
        int at = 1;
        while (at < end) {
            char next = quoted.charAt(at++);
            if (next != '\\') {
                out.append(next);
                at += next == quote ? 1 : 0;
                continue;
            }
            char escaped = quoted.charAt(at++);
            int known = "abefnrtv0\\'\"`/=".indexOf(escaped);
            if (known >= 0) {
                out.append("\007\b\033\f\n\r\t\013\0\\'\"`/=".charAt(known));
            } else if (escaped == 'x') {
                int high = Character.digit(quoted.charAt(at), 16);
                int low = high < 0 ? -1 : Character.digit(quoted.charAt(at + 1), 16);
                if (low < 0) {
                    throw position(token)
                            .error(ErrorCode.SYNTAX_ERROR, "\\x needs two hexadecimal digits.");
                }
                out.append((char) (high * 16 + low));
                at += 2;
            } else {
                out.append('\\').append(escaped);
            }
        }
        return new ExpressionSyntax.StringLiteral(out.toString(), position(token));
    }

    static ExpressionSyntax number(Token token, boolean negative) {
        Position position = position(token);
        String digits = token.getText().replace("_", "").toLowerCase(Locale.ROOT);
        if (digits.length() > LONGEST_NUMBER) {
            throw position.error(
                    ErrorCode.SYNTAX_ERROR,
                    "A number may have at most " + LONGEST_NUMBER + " digits.");
        }
        String sign = negative ? "-" : "";
        int radix = digits.startsWith("0x") ? 16 : digits.startsWith("0b") ? 2 : 10;
        if (radix == 16 && digits.matches(".*[.p].*")) {
            double value = Double.parseDouble(sign + digits + (digits.contains("p") ? "" : "p0"));
            return new ExpressionSyntax.FloatLiteral(
                    value,
                    Double.isFinite(value) ? Double.toString(value) : sign + "inf",
                    position);
        }
        if (radix != 10 || token.getType() == SqlLexer.INTEGER) {
            BigInteger value = new BigInteger(sign + digits.substring(radix == 10 ? 0 : 2), radix);
            return value.bitLength() <= (negative ? 63 : 64)
                    ? new ExpressionSyntax.IntegerLiteral(value, position)
                    : new ExpressionSyntax.FloatLiteral(
                            value.doubleValue(), value.toString(), position);
        }
        double value =
                switch (digits) {
                    case "nan" -> Double.NaN;
                    case "inf" -> Double.POSITIVE_INFINITY;
                    default -> Double.parseDouble(digits);
                };
        return new ExpressionSyntax.FloatLiteral(
                negative ? -value : value, sign + digits, position);
    }

    /// An INTEGER token where the grammar means a size or a count.
    static int smallInteger(TerminalNode node) {
        try {
            return Integer.parseInt(node.getText().replace("_", ""));
        } catch (NumberFormatException _) {
            throw position(node.getSymbol())
                    .error(
                            ErrorCode.SYNTAX_ERROR,
                            "This number may be at most " + Integer.MAX_VALUE + ".");
        }
    }

    public static ExpressionSyntax.Parameter parameter(String text, Position position) {
        int number = text.length() > 9 ? 0 : Integer.parseInt(text, 1, text.length(), 10);
        if (number < 1 || number > Limits.PARAMETERS) {
            throw position.error(
                    ErrorCode.UNKNOWN_QUERY_PARAMETER,
                    "Parameters go from $1 to $" + Limits.PARAMETERS + ".");
        }
        return new ExpressionSyntax.Parameter(number, position);
    }
}
