package io.coppice.sql.dialect;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Quoting;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;

/// Makes the grammar's tokens of ClickHouse's text.
public final class ClickHouseLexer {
    private static final int LONGEST_TAG = 128;
    private static final Pattern HEREDOC_TAG = Pattern.compile("\\$([A-Za-z_]\\w*)?\\$");

    private ClickHouseLexer() {}

    /// The grammar's lexer, at a place of a longer text.
    public static SqlLexer lexer(String sql, Position start) {
        SqlLexer lexer = new SqlLexer(CharStreams.fromString(sql));
        lexer.removeErrorListeners();
        lexer.setLine(start.line());
        lexer.setCharPositionInLine(start.column() - 1);
        return lexer;
    }

    /// They end with the first that cannot be read: to go on after each open quote takes quadratic
    /// time.
    static List<Token> tokens(String sql, Position start) {
        SqlLexer lexer = lexer(sql, start);
        List<Token> tokens = new ArrayList<>();
        Token token;
        do {
            token = lexer.nextToken();
            while (token.getType() == SqlLexer.COMMENT_START && skipComment(lexer)) {
                token = lexer.nextToken();
            }
            token = token.getText().startsWith("$") ? heredoc(token, lexer) : token;
            add(token, tokens);
        } while (token.getType() != Token.EOF && token.getType() != SqlLexer.UNEXPECTED);
        return PathTokens.of(tokens);
    }

    /// The string `$tag$text$tag$`, if one starts with the token, and else the token.
    private static Token heredoc(Token first, SqlLexer lexer) {
        CharStream text = lexer.getInputStream();
        int start = first.getStartIndex();
        Matcher tag = HEREDOC_TAG.matcher(text.getText(Interval.of(start, start + LONGEST_TAG)));
        if (!tag.lookingAt()) {
            return first;
        }
        int[] mark = tag.group().codePoints().toArray();
        IntPredicate closes =
                at ->
                        IntStream.range(0, mark.length)
                                .allMatch(i ->
                                        text.getText(Interval.of(at + i, at + i))
                                                .equals(Character.toString(mark[i])));
        int end =
                IntStream.rangeClosed(start + mark.length, text.size() - mark.length)
                        .filter(closes)
                        .findFirst()
                        .orElse(-1);
        if (end < 0) {
            throw new Position(first.getLine(), first.getCharPositionInLine() + 1)
                    .error(
                            ErrorCode.SYNTAX_ERROR,
                            "Syntax error: this string has no closing " + tag.group() + ".");
        }
        text.seek(start);
        lexer.setLine(first.getLine());
        lexer.setCharPositionInLine(first.getCharPositionInLine());
        while (text.index() < end + mark.length) {
            lexer.getInterpreter().consume(text);
        }
        CommonToken string =
                new CommonToken(
                        SqlLexer.STRING,
                        Quoting.string(text.getText(Interval.of(start + mark.length, end - 1))));
        string.setLine(first.getLine());
        string.setCharPositionInLine(first.getCharPositionInLine());
        string.setStartIndex(start);
        string.setStopIndex(text.index() - 1);
        return string;
    }

    /// Moves past the comment that has just begun, and says whether it ends.
    private static boolean skipComment(SqlLexer lexer) {
        CharStream text = lexer.getInputStream();
        int depth = 1;
        while (depth > 0 && text.LA(1) != CharStream.EOF) {
            int change =
                    text.LA(1) == '/' && text.LA(2) == '*'
                            ? 1
                            : text.LA(1) == '*' && text.LA(2) == '/' ? -1 : 0;
            depth += change;
            lexer.getInterpreter().consume(text);
            if (change != 0) {
                lexer.getInterpreter().consume(text);
            }
        }
        return depth == 0;
    }

    /// Adds a token. A name may begin with digits, and `x'ff'` and `b'101'` spell bytes.
    private static void add(Token token, List<Token> tokens) {
        Token last =
                tokens.isEmpty() || tokens.getLast().getStopIndex() + 1 != token.getStartIndex()
                        ? null
                        : tokens.getLast();
        if (token.getType() == SqlLexer.MALFORMED_NUMBER && !token.getText().contains(".")) {
            ((CommonToken) token).setType(SqlLexer.IDENTIFIER);
        } else if (last != null
                && last.getType() == SqlLexer.FRACTION
                && token.getType() == SqlLexer.IDENTIFIER
                && tokens.size() > 1
                && tokens.get(tokens.size() - 2).getStopIndex() + 1 == last.getStartIndex()
                && Character.isJavaIdentifierPart(
                        tokens.get(tokens.size() - 2).getText().charAt(0))) {
            ((CommonToken) token).setText(last.getText().substring(1) + token.getText());
            ((CommonToken) last).setText(".");
            ((CommonToken) last).setType(SqlLexer.DOT);
        } else if (last != null
                && token.getType() == SqlLexer.STRING
                && (last.getText() + token.getText()).matches("(?i)x'[0-9a-f]*'|b'[01]*'")) {
            tokens.removeLast();
            String digits = token.getText().replace("'", "");
            int width = last.getText().equalsIgnoreCase("x") ? 2 : Byte.SIZE;
            String padded = "0".repeat(-digits.length() & (width - 1)) + digits;
            StringBuilder escaped = new StringBuilder("'");
            for (int at = 0; at < padded.length(); at += width) {
                escaped.append("\\x")
                        .append(
                                HexFormat.of()
                                        .toHexDigits(
                                                (byte)
                                                        Integer.parseInt(
                                                                padded,
                                                                at,
                                                                at + width,
                                                                width == 2 ? 16 : 2)));
            }
            ((CommonToken) token).setText(escaped + "'");
        }
        tokens.add(token);
    }
}
