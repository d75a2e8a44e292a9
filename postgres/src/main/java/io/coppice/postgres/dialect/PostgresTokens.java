package io.coppice.postgres.dialect;

import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/// Marks the words that are keywords only in PostgreSQL's dialect, and only in certain places. It
/// also leaves out the qualifiers that say what holds anyway, such as `pg_catalog.` before a
/// function.
final class PostgresTokens {
    private static final Set<String> CATALOGS = Set.of("PG_CATALOG", "INFORMATION_SCHEMA");
    private static final Set<String> COMPARISONS =
            Set.of("=", "==", "!=", "<>", "<", "<=", ">", ">=", "<=>");
    private static final Set<String> QUANTIFIERS = Set.of("ANY", "SOME", "ALL");
    private static final Set<String> BYTE_ORDERS =
            Set.of("\"DEFAULT\"", "DEFAULT", "\"C\"", "\"POSIX\"");

    private static final Map<String, Integer> CONNECTION_KEYWORDS =
            IntStream.rangeClosed(SqlParser.ABORT, SqlParser.WRITE)
                    .boxed()
                    .collect(
                            Collectors.toUnmodifiableMap(
                                    SqlParser.VOCABULARY::getSymbolicName, type -> type));

    private final List<Token> tokens;
    private final List<Token> kept = new ArrayList<>();
    private final boolean expandsArrays;
    private int next;

    private PostgresTokens(List<Token> tokens) {
        this.tokens = tokens;
        this.expandsArrays =
                tokens.stream().anyMatch(token -> token.getText().equals("_pg_expandarray"));
    }

    static List<Token> marked(List<Token> tokens) {
        PostgresTokens marker = new PostgresTokens(tokens);
        while (marker.next < tokens.size()) {
            marker.step();
        }
        return marker.kept;
    }

    /// Marks the keywords of a statement about the connection. A query inside COPY has none.
    static List<Token> markedForConnection(List<Token> tokens) {
        int depth = 0;
        for (int i = 0; i < tokens.size(); i++) {
            CommonToken token = (CommonToken) tokens.get(i);
            if (depth > 0 || (i == 1 && token.getType() == SqlLexer.OPEN)) {
                depth +=
                        token.getType() == SqlLexer.OPEN
                                ? 1
                                : token.getType() == SqlLexer.CLOSE ? -1 : 0;
                continue;
            }
            String word = token.getText().toUpperCase(Locale.ROOT);
            if (word.equals("CSV") || word.equals("BINARY")) {
                token.setType(SqlParser.COPY_FORMAT);
            } else if (token.getType() == SqlLexer.MALFORMED_NUMBER) {
                // An amount with its unit, such as 5s.
                token.setType(SqlLexer.NUMBER);
            } else if (token.getType() == SqlLexer.IDENTIFIER) {
                token.setType(CONNECTION_KEYWORDS.getOrDefault(word, SqlLexer.IDENTIFIER));
            }
        }
        return marked(tokens);
    }

    private void step() {
        String word = word(0);
        int collation = word.equals("COLLATE") ? 1 + catalogAt(1) : 0;
        int operator = word.equals("OPERATOR") && word(1).equals("(") ? 2 + catalogAt(2) : 0;
        if (CATALOGS.contains(word)
                && word(1).equals(".")
                && (word(3).equals("(") || word(-1).equals("::") || word(-1).equals("AS"))) {
            next += 2;
        } else if (collation > 0 && BYTE_ORDERS.contains(word(collation))) {
            next += collation + 1;
        } else if (operator > 0 && isOperator(word(operator)) && word(operator + 1).equals(")")) {
            kept.add(tokens.get(next + operator));
            next += operator + 2;
        } else {
            CommonToken token = (CommonToken) tokens.get(next);
            token.setType(type(word, token.getType()));
            kept.add(token);
            next++;
        }
    }

    private int type(String word, int own) {
        if (word.equals("ARRAY") && word(1).equals("[")) {
            return SqlParser.ARRAY_CONSTRUCTOR;
        }
        if (word.equals("TIMESTAMPTZ") && tokens.get(next + 1).getType() == SqlLexer.STRING) {
            return SqlLexer.TIMESTAMP;
        }
        if (QUANTIFIERS.contains(word) && word(1).equals("(") && followsComparison()) {
            return SqlParser.QUANTIFIER;
        }
        // What `_pg_expandarray` gives has the element `x`, and its number `n`.
        boolean field = expandsArrays && (word.equals("X") || word.equals("N"));
        return field && word(-1).equals(".") && word(-2).equals(")")
                ? SqlParser.EXPANDED_FIELD
                : own;
    }

    private boolean followsComparison() {
        return !kept.isEmpty()
                && (kept.getLast().getType() == SqlParser.PATTERN_OPERATOR
                        || COMPARISONS.contains(kept.getLast().getText()));
    }

    private static boolean isOperator(String text) {
        return !text.isEmpty()
                && text.chars().allMatch(symbol -> "-+*/%<>=!~|&".indexOf(symbol) >= 0);
    }

    /// How many tokens a `pg_catalog.` takes there.
    private int catalogAt(int ahead) {
        return word(ahead).equals("PG_CATALOG") && word(ahead + 1).equals(".") ? 2 : 0;
    }

    private String word(int ahead) {
        int index = next + ahead;
        return index < 0 || index >= tokens.size() || tokens.get(index).getType() == SqlLexer.STRING
                ? ""
                : tokens.get(index).getText().toUpperCase(Locale.ROOT);
    }
}
