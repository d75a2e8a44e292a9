package io.coppice.sql.dialect;

import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.syntax.Position;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;

/// Makes the grammar's tokens of ClickHouse's text.
public final class ClickHouseLexer {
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
            tokens.add(token);
        } while (token.getType() != Token.EOF && token.getType() != SqlLexer.UNEXPECTED);
        return tokens;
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
}
