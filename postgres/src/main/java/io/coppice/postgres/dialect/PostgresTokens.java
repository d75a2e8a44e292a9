package io.coppice.postgres.dialect;

import io.coppice.core.error.ErrorCode;
import io.coppice.postgres.time.SessionZone;
import io.coppice.sql.dialect.ClickHouseLexer;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.parse.Lexemes;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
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
            Set.of("=", "==", "!=", "<>", "<", "<=", ">", ">=", "<=>", "LIKE", "ILIKE");
    private static final Set<String> QUANTIFIERS = Set.of("ANY", "SOME", "ALL");
    private static final Set<String> FIELDS =
            Set.of("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND");

    /// What follows an alias that ends an item of a select list.
    private static final Set<String> AFTER_ITEM = Set.of(",", ")", ";", "FROM", "<EOF>");

    private static final Set<String> AFTER_LIST =
            Set.of(")", ";", "FROM", "WHERE", "UNION", "INTERSECT", "EXCEPT", "<EOF>");
    private static final Set<String> BEFORE_TABLE = Set.of("FROM", "JOIN", "UPDATE", "TABLE");
    private static final int EQUALS =
            ClickHouseLexer.lexer("=", Position.START).nextToken().getType();
    private static final int NAMING_ARROW =
            ClickHouseLexer.lexer("=>", Position.START).nextToken().getType();
    private static final Set<String> LOCKS = Set.of("UPDATE", "SHARE", "NO", "KEY");

    /// Keywords that can follow a value or a table. At the end of one they are its alias.
    private static final Set<String> FOREIGN_KEYWORDS =
            Set.of(
                    "ANTI",
                    "APPLY",
                    "ASOF",
                    "DIV",
                    "FORMAT",
                    "GLOBAL",
                    "MOD",
                    "PASTE",
                    "PREWHERE",
                    "QUALIFY",
                    "REGEXP",
                    "SAMPLE",
                    "SEMI",
                    "SETTINGS",
                    "NULLS",
                    "ESCAPE",
                    "LEFT",
                    "RIGHT",
                    "JOIN",
                    "LIKE",
                    "ILIKE",
                    "CROSS",
                    "FULL",
                    "INNER",
                    "OUTER",
                    "NATURAL",
                    "BETWEEN",
                    "BY",
                    "IS",
                    "USING",
                    "ANY");

    /// The tokens that may start the name of a type before a string.
    private static final Set<Integer> TYPE_STARTS =
            Set.of(
                    SqlLexer.IDENTIFIER,
                    SqlLexer.QUOTED_IDENTIFIER,
                    SqlLexer.DATE,
                    SqlLexer.TIME,
                    SqlLexer.TIMESTAMP,
                    SqlLexer.INTERVAL,
                    SqlLexer.NAME);

    private static final Map<String, Integer> CONNECTION_KEYWORDS =
            IntStream.rangeClosed(SqlParser.ABORT, SqlParser.WRITE)
                    .boxed()
                    .collect(
                            Collectors.toUnmodifiableMap(
                                    SqlParser.VOCABULARY::getSymbolicName, type -> type));

    private final List<Token> tokens;
    private final List<Token> kept = new ArrayList<>();

    /// Where the tokens end that may be part of expressions.
    private final int expressionsEnd;

    private int next;
    private boolean merges;

    private PostgresTokens(List<Token> tokens, int expressionsEnd) {
        this.tokens = tokens;
        this.expressionsEnd = expressionsEnd;
    }

    static List<Token> marked(List<Token> tokens) {
        List<Token> phrased = JsonTokens.marked(DefinitionTokens.marked(tokens));
        return marked(phrased, phrased.size());
    }

    private static List<Token> marked(List<Token> tokens, int expressionsEnd) {
        PostgresTokens marker = new PostgresTokens(tokens, expressionsEnd);
        while (marker.next < tokens.size()) {
            marker.step();
        }
        return marker.kept;
    }

    /// Marks the keywords of a statement about the connection. A query inside COPY has none.
    static List<Token> markedForConnection(List<Token> tokens) {
        int depth = 0;
        int queryEnd = 0;
        for (int i = 0; i < tokens.size(); i++) {
            CommonToken token = (CommonToken) tokens.get(i);
            if (depth > 0 || (i == 1 && token.getType() == SqlLexer.OPEN)) {
                depth +=
                        token.getType() == SqlLexer.OPEN
                                ? 1
                                : token.getType() == SqlLexer.CLOSE ? -1 : 0;
                queryEnd = i;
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
        return marked(tokens, queryEnd);
    }

    private void step() {
        String word = word(0);

        int operator = word.equals("OPERATOR") && word(1).equals("(") ? 2 + catalogAt(2) : 0;
        if (next >= expressionsEnd) {
            kept.add(tokens.get(next++));
        } else if (CATALOGS.contains(word)
                && word(1).equals(".")
                && (word(3).equals("(")
                        || word(-1).equals("::")
                        || word(-1).equals("AS")
                        || word(-1).equals("COLLATE")
                        || type(3) == SqlLexer.STRING)) {
            next += 2;
        } else if (operator > 0 && isOperator(word(operator)) && word(operator + 1).equals(")")) {
            kept.add(tokens.get(next + operator));
            next += operator + 2;
        } else if ((word.equals("ALL")
                        && (word(-1).equals("SELECT")
                                || word(-1).equals("(")
                                || (word(-1).equals("BY")
                                        && word(-2).equals("GROUP")
                                        && (word(1).equals("ROLLUP") || word(1).equals("CUBE")))))
                || (word.equals("ASYMMETRIC") && word(-1).equals("BETWEEN"))
                || (word(-1).equals("CREATE")
                        && (word.equals("LOCAL") || word.equals("GLOBAL"))
                        && word(1).startsWith("TEMP"))) {
            next++;
        } else if (word.equals("FOR")
                && LOCKS.contains(word(1))
                && (word(1).length() > 3 || LOCKS.contains(word(2)))) {
            throw Lexemes.position(tokens.get(next))
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "FOR UPDATE and FOR SHARE are not supported: a query locks no rows. Leave the clause out.");
        } else if (word.equals("SELECT")
                && !word(-1).equals(".")
                && !word(-1).equals("AS")
                && !word(-1).equals("REVOKE")
                && AFTER_LIST.contains(word(1))) {
            keep(SqlLexer.SELECT, 1);
            mark(SqlParser.NO_COLUMNS);
        } else if (word.equals("USING") && (word(1).equals("<") || word(1).equals(">"))) {
            keep(word(1).equals("<") ? SqlLexer.ASC : SqlLexer.DESC, 2);
        } else if (word(-1).equals("(")
                && (word(-2).equals("AS") || word(-2).equals("MATERIALIZED"))
                && ((word.equals("INSERT") && word(1).equals("INTO"))
                        || (word.equals("DELETE") && word(1).equals("FROM"))
                        || (word.equals("UPDATE")
                                && (word(2).equals("SET") || word(3).equals("SET"))))) {
            throw Lexemes.position(tokens.get(next))
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "A WITH query cannot change rows. Make it a statement of its own, in one transaction with this one.");
        } else if (word.equals("::")
                && word(1).equals("UNKNOWN")
                && (word(-1).equals("NULL") || type(-1) == SqlLexer.STRING)) {
            next += 2;
        } else if (next == 1
                && word(-1).equals("SET")
                && (word.equals("TIMEZONE")
                        ? word(1).matches("=|TO")
                        : word.equals("TIME") && word(1).equals("ZONE"))
                && type(2) == SqlLexer.STRING) {
            zoneSetting();
        } else if (word.equals(":") && word(1).equals("=")) {
            keep(NAMING_ARROW, 2);
        } else if (word.equals("AT") && word(1).equals("LOCAL")) {
            keep(SqlParser.AT_LOCAL, 2);
        } else if (word.equals("AT") && word(1).equals("TIME") && word(2).equals("ZONE")) {
            keep(SqlParser.AT_ZONE, 3);
        } else if (word.equals("SIMILAR") && !word(-1).equals(".") && !word(-1).equals("AS")) {
            keep(SqlParser.SIMILAR, word(1).equals("TO") ? 2 : 1);
        } else if (FIELDS.contains(word) && followsInterval()) {
            intervalFields();
        } else {
            int type = typeOf(word, type(0));
            if (TYPE_STARTS.contains(type) && startsTypedLiteral()) {
                mark(SqlParser.TYPED);
                type = type == SqlLexer.INTERVAL ? SqlLexer.IDENTIFIER : type;
            }
            merges |= type == SqlParser.MERGE;
            keep(type, 1);
        }
    }

    /// `SET TIME ZONE 'utc+3'` outside the PostgreSQL port sets `session_timezone`, where offsets
    /// count east.
    private void zoneSetting() {
        Token value = tokens.get(next + 2);
        PostgresScanner written = new PostgresScanner(value.getText(), Position.START);
        boolean _ = written.next();
        String zone = SessionZone.named(written.content(Position.START).text()).zone().getId();
        ((CommonToken) tokens.get(next)).setText("session_timezone");
        keep(SqlLexer.IDENTIFIER, 1);
        keep(EQUALS, 2);
        kept.add(
                new Lexemes.Quoted(
                        SqlLexer.STRING,
                        value.getText(),
                        ExpressionSyntax.StringLiteral.of(zone, Lexemes.position(value))));
    }

    private void mark(int type) {
        CommonToken mark = new CommonToken(tokens.get(next));
        mark.setType(type);
        kept.add(mark);
    }

    /// Keeps the next token for so many, with a type.
    private void keep(int type, int count) {
        CommonToken token = (CommonToken) tokens.get(next);
        token.setType(type);
        kept.add(token);
        next += count;
    }

    /// Whether a type and a string come next, as in `timestamp(0) with time zone '2024-01-31'`.
    private boolean startsTypedLiteral() {
        if (word(-1).equals("WITH") || word(-1).equals("WITHOUT")) {
            return false;
        }
        int end = type(1) == SqlLexer.TYPE_WORD ? 2 : 1;
        if (word(end).equals("(") && type(end + 1) == SqlLexer.INTEGER) {
            end += word(end + 2).equals(",") ? 5 : 3;
            if (!word(end - 1).equals(")")) {
                return false;
            }
        }
        end += word(end).startsWith("WITH") && word(end + 2).equals("ZONE") ? 3 : 0;
        return type(end) == SqlLexer.STRING;
    }

    private boolean followsInterval() {
        return word(-1).equals("INTERVAL")
                || (type(-1) == SqlLexer.STRING && word(-2).equals("INTERVAL"));
    }

    /// Makes one token of words such as `day to second(3)`.
    private void intervalFields() {
        int count = word(1).equals("TO") && FIELDS.contains(word(2)) ? 3 : 1;
        String text = count == 3 ? word(0) + " to " + word(2) : word(0);
        if (word(count).equals("(") && word(count + 2).equals(")")) {
            text += "(" + word(count + 1) + ")";
            count += 3;
        }
        ((CommonToken) tokens.get(next)).setText(text.toLowerCase(Locale.ROOT));
        keep(SqlParser.INTERVAL_FIELDS, count);
    }

    private int typeOf(String word, int own) {
        // No word is reserved after a dot, or as an alias.
        if (tokens.get(next) instanceof Lexemes.Folded
                && (word(-1).equals(".")
                        || (word(-1).equals("AS") && AFTER_ITEM.contains(word(1))))) {
            return SqlLexer.IDENTIFIER;
        }
        if (tokens.get(next) instanceof Lexemes.Folded
                && (FOREIGN_KEYWORDS.contains(word)
                        ? AFTER_ITEM.contains(word(1))
                                || word(1).equals("ON")
                                || word(1).equals("WHERE")
                        : word.equals("FINAL") && word(1).equals("FROM"))) {
            return SqlLexer.IDENTIFIER;
        }
        return switch (word) {
            case "." ->
                    word(-1).equals(")")
                                    || word(-1).equals("]")
                                    || type(-1) == SqlLexer.PARAMETER
                                    || type(-2) == SqlParser.FIELD_DOT
                            ? SqlParser.FIELD_DOT
                            : own;
            case "ARRAY" -> word(1).equals("[") ? SqlParser.ARRAY_CONSTRUCTOR : own;
            case "INTERVAL" ->
                    word(-1).equals("::") || FIELDS.contains(word(1)) ? SqlLexer.IDENTIFIER : own;
            case "COLLATE" -> word(1).equals("(") ? own : SqlParser.COLLATION;
            case "ESCAPE" ->
                    type(1) == SqlLexer.STRING
                                    || type(1) == SqlLexer.PARAMETER
                                    || word(1).equals("NULL")
                            ? SqlParser.ESCAPED_BY
                            : own;
            case "ISNULL", "NOTNULL" -> word(1).equals("(") ? own : SqlParser.NULL_TEST;
            case "OVERLAPS" -> word(-1).equals(")") ? SqlParser.OVERLAPS : own;
            case "TEMP", "TEMPORARY" -> word(1).equals("TABLE") ? SqlParser.TEMPORARY : own;
            case "UNLOGGED" -> word(1).equals("TABLE") ? SqlParser.UNLOGGED : own;
            case "RETURNING" -> SqlParser.RETURNING;
            case "MERGE" -> word(1).equals("INTO") ? SqlParser.MERGE : own;
            case "MATCHED" ->
                    merges && (word(-1).equals("WHEN") || word(-2).equals("WHEN"))
                            ? SqlParser.MATCHED
                            : own;
            case "ONLY" -> BEFORE_TABLE.contains(word(-1)) ? SqlParser.ONLY_TABLE : own;
            case "PLACING" -> SqlParser.PLACING;
            case "SYMMETRIC" -> SqlParser.SYMMETRIC;
            case "UNKNOWN" ->
                    word(-1).equals("IS") || (word(-1).equals("NOT") && word(-2).equals("IS"))
                            ? SqlParser.UNKNOWN
                            : own;
            default ->
                    QUANTIFIERS.contains(word) && word(1).equals("(") && followsComparison()
                            ? SqlParser.QUANTIFIER
                            : own;
        };
    }

    private int type(int ahead) {
        int index = next + ahead;
        return index < 0 || index >= tokens.size()
                ? Token.INVALID_TYPE
                : tokens.get(index).getType();
    }

    private boolean followsComparison() {
        return !kept.isEmpty()
                && (kept.getLast().getType() == SqlParser.OPERATOR
                        || COMPARISONS.contains(kept.getLast().getText().toUpperCase(Locale.ROOT)));
    }

    private static boolean isOperator(String text) {
        return !text.isEmpty()
                && text.chars().allMatch(symbol -> "-+*/%<>=!~|&@#^?".indexOf(symbol) >= 0);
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
