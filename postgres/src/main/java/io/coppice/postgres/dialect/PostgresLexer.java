package io.coppice.postgres.dialect;

import io.coppice.sql.dialect.ClickHouseLexer;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.parse.Lexemes;
import io.coppice.sql.syntax.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/// Makes the grammar's tokens of PostgreSQL's text. [PostgresScanner] finds the lexemes, and the
/// grammar's lexer reads only the words, numbers and operators, which all dialects share.
final class PostgresLexer {
    private static final String UNUSUAL_SYMBOLS = "~!@#%^&|?";
    private static final String OPERATOR_SYMBOLS = "+-*/<>=" + UNUSUAL_SYMBOLS;
    private static final int LONGEST_OPERATOR = 63;

    /// The operators that have a place of their own in the grammar. All others bind alike.
    private static final Map<String, Integer> SHARED_OPERATORS =
            Stream.of(
                            "+", "-", "*", "/", "%", "<", ">", "=", "<=", ">=", "<>", "!=", "==",
                            "<=>", "=>")
                    .collect(
                            Collectors.toUnmodifiableMap(
                                    symbol -> symbol,
                                    symbol ->
                                            ClickHouseLexer.lexer(symbol, Position.START)
                                                    .nextToken()
                                                    .getType()));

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
                if (offset == scanner.start() && OPERATOR_SYMBOLS.indexOf(scanner.symbol()) >= 0) {
                    operator(operatorAt(offset));
                }
                // One token may span several lexemes, as `::` and `1.5` do.
                while (offset < scanner.end()) {
                    addShared();
                }
            }
        }
    }

    private void addShared() {
        Token token = shared.nextToken();
        String text = token.getText();
        offset += text.length();
        if (token.getType() == SqlLexer.EOF
                || !(Character.isLetter(text.codePointAt(0)) || text.startsWith("_"))) {
            tokens.add(token);
            return;
        }
        Lexemes.Folded word = new Lexemes.Folded(token);
        // `nan` and `inf` are names here.
        word.setType(token.getType() == SqlLexer.NUMBER ? SqlLexer.IDENTIFIER : token.getType());
        tokens.add(word);
    }

    /// The longest run of symbols up to a comment. It ends in a sign only if it holds a symbol that
    /// the standard's operators lack, so that `a<-1` has two.
    private String operatorAt(int start) {
        int end = start + 1;
        boolean unusual = UNUSUAL_SYMBOLS.indexOf(sql.charAt(start)) >= 0;
        while (end < sql.length()
                && end - start < LONGEST_OPERATOR
                && OPERATOR_SYMBOLS.indexOf(sql.charAt(end)) >= 0
                && !sql.startsWith("--", end)
                && !sql.startsWith("/*", end)) {
            unusual |= UNUSUAL_SYMBOLS.indexOf(sql.charAt(end++)) >= 0;
        }
        while (!unusual && end - start > 1 && "+-".indexOf(sql.charAt(end - 1)) >= 0) {
            end--;
        }
        return sql.substring(start, end);
    }

    private void operator(String text) {
        add(
                new CommonToken(
                        SHARED_OPERATORS.getOrDefault(
                                text, text.equals("^") ? SqlParser.CARET : SqlParser.OPERATOR),
                        text));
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
