package io.coppice.postgres.dialect;

import io.coppice.sql.dialect.ClickHouseLexer;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.parse.Lexemes;
import io.coppice.sql.syntax.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/// Makes the grammar's tokens of PostgreSQL's text. [PostgresScanner] finds the lexemes, and the
/// grammar's lexer reads only the words, numbers and operators, which all dialects share.
final class PostgresLexer {
    private static final Pattern PATTERN_OPERATOR = Pattern.compile("!?~~?\\*?");

    private final String sql;
    private final SqlLexer shared;
    private final List<Token> tokens = new ArrayList<>();

    /// How far [#shared] has read, in chars. It counts in code points itself.
    private int offset;

    private PostgresLexer(String sql, Position start) {
        this.sql = sql;
        this.shared = ClickHouseLexer.lexer(sql, start);
    }

    static List<Token> tokens(String sql, Position start) {
        PostgresLexer lexer = new PostgresLexer(sql, start);
        PostgresScanner scanner = new PostgresScanner(sql, start);
        while (scanner.next()) {
            lexer.read(scanner);
        }
        lexer.skipTo(sql.length());
        lexer.tokens.add(lexer.shared.nextToken());
        return lexer.tokens;
    }

    private void read(PostgresScanner scanner) {
        skipTo(scanner.start());
        switch (scanner.lexeme()) {
            case STRING -> quoted(SqlLexer.STRING, scanner);
            case QUOTED_NAME -> quoted(SqlLexer.QUOTED_IDENTIFIER, scanner);
            default -> {
                if (offset == scanner.start()
                        && (scanner.symbol() == '~' || scanner.symbol() == '!')) {
                    Matcher operator = PATTERN_OPERATOR.matcher(sql).region(offset, sql.length());
                    if (operator.lookingAt()) {
                        add(new CommonToken(SqlParser.PATTERN_OPERATOR, operator.group()));
                    }
                }
                // One token may span several lexemes, as `<=` and `1.5` do.
                while (offset < scanner.end()) {
                    Token token = shared.nextToken();
                    tokens.add(token);
                    offset += token.getText().length();
                }
            }
        }
    }

    private void quoted(int type, PostgresScanner scanner) {
        add(new Lexemes.Quoted(type, scanner.written(), scanner.content(scanner.position(offset))));
    }

    private void add(CommonToken token) {
        token.setLine(shared.getLine());
        token.setCharPositionInLine(shared.getCharPositionInLine());
        token.setStartIndex(shared.getCharIndex());
        skipTo(offset + token.getText().length());
        token.setStopIndex(shared.getCharIndex() - 1);
        tokens.add(token);
    }

    private void skipTo(int target) {
        while (offset < target) {
            offset += Character.charCount(sql.codePointAt(offset));
            shared.getInterpreter().consume(shared.getInputStream());
        }
    }
}
