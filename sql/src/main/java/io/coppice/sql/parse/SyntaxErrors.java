package io.coppice.sql.parse;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.Position;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.jspecify.annotations.Nullable;

/// Words the parser's failures for people.
final class SyntaxErrors {
    /// SQL that other databases take, by the words at which the parser stops.
    private static final List<String> MISSING_CLAUSES =
            List.of("INTO OUTFILE", "TABLESAMPLE", "PASTE", "ESCAPE", "UNIQUE");

    /// The same for words that Coppice takes in another place or form.
    private static final List<String> MISPLACED_CLAUSES =
            List.of(
                    "ON CLUSTER",
                    "CLUSTER BY",
                    "ADD COLUMN",
                    "DROP COLUMN",
                    "DROP PARTITION",
                    "MATERIALIZED VIEW",
                    "TTL",
                    "MODIFY",
                    "UPDATE",
                    "DELETE");

    private SyntaxErrors() {}

    static CoppiceException describe(RecognitionException failure, List<Token> tokens) {
        Token token = failure.getOffendingToken();
        int index = token.getTokenIndex();
        Position position = Lexemes.position(token);
        if (mayHoldPassword(tokens)) {
            return position.error(
                    ErrorCode.SYNTAX_ERROR,
                    "Syntax error, in text that is not shown since it may hold a password. Write CREATE USER name IDENTIFIED BY 'password', or ALTER USER.");
        }
        String missing = missingClause(tokens, index);
        if (missing != null) {
            return position.error(
                    ErrorCode.NOT_IMPLEMENTED,
                    missing
                            + " is not supported"
                            + (MISPLACED_CLAUSES.contains(missing) ? " here." : "."));
        }
        String found =
                token.getType() == Token.EOF
                        ? "Syntax error: the statement ends too early"
                        : "Syntax error at " + shown(token, tokens);
        String after = index > 0 ? ", after " + shown(tokens.get(index - 1), tokens) : "";
        return position.error(ErrorCode.SYNTAX_ERROR, found + after + "." + expected(failure));
    }

    /// A slip may put the password anywhere, with or without its quotes.
    private static boolean mayHoldPassword(List<Token> tokens) {
        boolean aboutUser =
                word(tokens, 1).matches("USER|ROLE") && !word(tokens, 0).matches("SELECT|WITH");
        return aboutUser
                || IntStream.range(0, tokens.size())
                        .anyMatch(index ->
                                word(tokens, index).equals("IDENTIFIED")
                                        || (word(tokens, index).equals("PASSWORD")
                                                && word(tokens, index + 1)
                                                        .matches("(?s)(E?'|\\$).*")));
    }

    private static @Nullable String missingClause(List<Token> tokens, int index) {
        String word = word(tokens, index);

        List<String> candidates =
                List.of(
                        word + " " + word(tokens, index + 1),
                        word(tokens, index - 1) + " " + word,
                        word(tokens, index - 2) + " " + word(tokens, index - 1),
                        word);
        for (String candidate : candidates) {
            if (MISSING_CLAUSES.contains(candidate) || MISPLACED_CLAUSES.contains(candidate)) {
                return candidate;
            }
        }
        return null;
    }

    private static String word(List<Token> tokens, int index) {
        boolean present = index >= 0 && index < tokens.size();
        return present ? tokens.get(index).getText().toUpperCase(Locale.ROOT) : "";
    }

    private static String expected(RecognitionException failure) {
        // A choice that failed after looking ahead knows only what could have begun it.
        if (failure instanceof org.antlr.v4.runtime.NoViableAltException choice
                && !choice.getStartToken().equals(choice.getOffendingToken())) {
            return "";
        }
        IntervalSet expected = failure.getExpectedTokens();
        if (expected.contains(SqlLexer.CASE)) {
            return " Expected an expression.";
        }
        if (expected.contains(SqlLexer.IDENTIFIER) && !expected.contains(Token.EOF)) {
            return " Expected a name. A reserved word can be one in backticks.";
        }
        if (expected.contains(SqlLexer.EXPLAIN) && expected.contains(SqlLexer.SELECT)) {
            return " Expected a statement, such as SELECT, INSERT or CREATE.";
        }
        if (expected.size() > 6 || expected.contains(Token.EOF)) {
            return "";
        }
        return expected.toList().stream()
                .map(SqlParser.VOCABULARY::getDisplayName)
                .collect(Collectors.joining(" or ", " Expected ", "."));
    }

    /// A string in a statement that names a source may hold its password.
    private static String shown(Token token, List<Token> statement) {
        boolean secret =
                token.getType() == SqlLexer.STRING
                        && statement.stream()
                                .anyMatch(other ->
                                        other.getText()
                                                .matches(
                                                        "(?is)(E?'|\\$\\w*\\$)(postgres(ql)?|https?|s3a?)://.*|MaterializedPostgreSQL|S3|iceberg(S3)?"));
        return secret ? "a string" : shown(token);
    }

    private static String shown(Token token) {
        String text = token.getText();
        text = text.length() > 60 ? text.substring(0, 60) + "..." : text;
        return token.getType() == SqlLexer.STRING ? text : "'" + text + "'";
    }

    static CoppiceException badToken(Token token, List<Token> before) {
        String problem =
                switch (token.getText()) {
                    case "'" -> "this string has no closing quote";
                    case "`", "\"" -> "this name is empty or has no closing quote";
                    case "/*" -> "this comment has no closing */";
                    default ->
                            "cannot read " + (mayHoldPassword(before) ? "this word" : shown(token));
                };
        return Lexemes.position(token)
                .error(ErrorCode.SYNTAX_ERROR, "Syntax error: " + problem + ".");
    }

    static CoppiceException tooLong(Position position) {
        return position.error(
                ErrorCode.SYNTAX_ERROR,
                "The statement is longer than "
                        + (Limits.STATEMENT_BYTES >> 20)
                        + " MiB. Put long lists of values into a table.");
    }

    static CoppiceException tooDeeplyNested(Token token) {
        return Lexemes.position(token)
                .error(
                        ErrorCode.TOO_DEEP_RECURSION,
                        "The statement is nested too deeply: the limit is "
                                + Limits.NESTING
                                + " levels.");
    }

    static CoppiceException tooDeepExpression(Position position) {
        return position.error(
                ErrorCode.TOO_DEEP_AST,
                "The expression is too deep: the limit is "
                        + Limits.EXPRESSION_DEPTH
                        + " levels, and each operator in a chain such as 1 + 2 + 3 adds one.");
    }
}
