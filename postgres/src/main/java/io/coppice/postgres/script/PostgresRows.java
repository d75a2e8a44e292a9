package io.coppice.postgres.script;

import io.coppice.postgres.dialect.PostgresDialect;
import io.coppice.postgres.dialect.PostgresScanner;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.SqlText;
import java.util.List;

/// Reads the rows of PostgreSQL's `INSERT ... VALUES` into the data format `Values`.
///
/// There may be millions, so a literal goes around the parser. Any other value is parsed, and its
/// tree is written.
final class PostgresRows {
    private static final String PUNCTUATION = "()[]{},:+-.";
    private static final List<String> CONSTANTS =
            List.of("NULL", "TRUE", "FALSE", "DEFAULT", "NAN", "INF");

    /// After `::`, these need the dialect's rules.
    private static final List<String> OWN_TYPES =
            List.of("BYTEA", "PG_CATALOG", "INFORMATION_SCHEMA");

    private final String sql;
    private final PostgresScanner scanner;
    private final StringBuilder data = new StringBuilder();
    private int valueStart;
    private int valueData;
    private boolean literal = true;

    private PostgresRows(String sql, PostgresScanner scanner) {
        this.sql = sql;
        this.scanner = scanner;
    }

    /// Reads on from the word VALUES, and leaves the scanner at an ON CONFLICT or at the end.
    static String read(String sql, PostgresScanner scanner) {
        return new PostgresRows(sql, scanner).read();
    }

    private String read() {
        int depth = 0;
        char previous = 0;
        for (int last = scanner.end(); scanner.next(); last = scanner.end()) {
            if (depth == 0 && previous == ')' && scanner.is("ON")) {
                break;
            }
            char symbol = scanner.symbol();
            boolean opens = symbol == '(' || symbol == '[' || symbol == '{';
            boolean closes = symbol == ')' || symbol == ']' || symbol == '}';
            if (depth == 1 && (closes || symbol == ',')) {
                endValue(last);
            }
            if (!data.isEmpty()) {
                appendBlanks(last);
            }
            append();
            depth += opens ? 1 : closes ? -1 : 0;
            if (depth == 1 && (opens || symbol == ',')) {
                valueStart = scanner.end();
                valueData = data.length();
                literal = true;
            } else {
                literal = literal && isPartOfLiteral(previous);
            }
            previous = symbol;
        }
        return data.toString();
    }

    /// The line breaks stay, since an error in the data names its line.
    private void appendBlanks(int from) {
        for (int at = from; at < scanner.start(); at++) {
            data.append(sql.charAt(at) == '\n' ? '\n' : ' ');
        }
    }

    private void append() {
        if (scanner.lexeme() == PostgresScanner.Lexeme.QUOTED_NAME) {
            // It may be the key of a map, which must keep its double quotes.
            data.append(scanner.written().replace("\\", "\\\\"));
        } else if (scanner.lexeme() == PostgresScanner.Lexeme.STRING && !scanner.isPlainString()) {
            data.append(' ').append(SqlText.of(scanner.content(Position.START))).append(' ');
        } else {
            data.append(sql, scanner.start(), scanner.end());
        }
    }

    private boolean isPartOfLiteral(char previous) {
        return switch (scanner.lexeme()) {
            case STRING, QUOTED_NAME, PARAMETER -> true;
            case SYMBOL -> PUNCTUATION.indexOf(scanner.symbol()) >= 0;
            case WORD ->
                    Character.isDigit(sql.charAt(scanner.start()))
                            || (previous == ':' ? !isOneOf(OWN_TYPES) : isOneOf(CONSTANTS));
            case END -> false;
        };
    }

    private boolean isOneOf(List<String> words) {
        for (String word : words) {
            if (scanner.is(word)) {
                return true;
            }
        }
        return false;
    }

    private void endValue(int end) {
        if (!literal) {
            ExpressionSyntax value =
                    Parser.expression(
                            sql.substring(valueStart, end),
                            scanner.position(valueStart),
                            PostgresDialect.POSTGRESQL);
            data.setLength(valueData);
            data.append(SqlText.of(value));
        }
    }
}
