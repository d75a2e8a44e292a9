package io.coppice.sql.parse;

import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.Position;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/// Splits text into tokens, and prepares them so that the parser needs to look only a little ahead.
public final class Tokens {
    /// A shorter list is not worth going around the parser.
    private static final int LONG_LIST = 16;

    private static final Pattern ARRAY_FUNCTION =
            Pattern.compile("(?i)array(?!Join)[a-z]+|map(Apply|Filter|Exists|All|(Reverse)?Sort)");

    /// These never take two arrays without a lambda, so there `x, y -> ...` cannot be two
    /// arguments.
    private static final Pattern LAMBDA_FIRST =
            Pattern.compile(
                    "(?i)array(Fold|Map|Filter|Exists|All|Count|Sum|Min|Max|Avg|(First|Last)(Index|OrNull)?|(Reverse)?(Sort|Fill|Split))|map(Apply|Filter|Exists|All)");

    private static final Pattern KEYWORD_CALL =
            Pattern.compile("(?i)cast|substring|trim|extract|position|date_?(add|sub|diff)");
    private static final Set<Integer> LITERAL_ENDS =
            Set.of(SqlLexer.STRING, SqlLexer.INTEGER, SqlLexer.CLOSE);
    private static final Set<Integer> AFTER_ARGUMENT =
            Set.of(SqlLexer.COMMA, SqlLexer.CLOSE, SqlLexer.FROM, SqlLexer.FOR, SqlLexer.AS);
    private static final Set<Integer> CHANGES =
            Set.of(SqlLexer.INSERT, SqlLexer.UPDATE, SqlLexer.DELETE, SqlParser.MERGE);
    private static final Set<Integer> QUERY_STARTS =
            Set.of(SqlLexer.SELECT, SqlLexer.WITH, SqlLexer.VALUES, SqlLexer.TABLE);
    private static final Set<Integer> QUERY_CONTINUATIONS =
            Set.of(
                    SqlLexer.UNION,
                    SqlLexer.INTERSECT,
                    SqlLexer.EXCEPT,
                    SqlLexer.ORDER,
                    SqlLexer.LIMIT,
                    SqlLexer.OFFSET,
                    SqlLexer.FETCH);

    /// A whole list of literals after IN, as one token.
    static final class LiteralList extends CommonToken {
        final transient ExpressionSyntax list;

        LiteralList(Token open, ExpressionSyntax list) {
            super(open);
            setType(SqlParser.LITERAL_LIST);
            this.list = list;
        }
    }

    private final List<? extends Token> tokens;
    private int next;

    /// How many parentheses are open, and at which of those depths a WITH clause is.
    private int depth;

    private final BitSet inWith = new BitSet();
    private final BitSet takesAliases = new BitSet();

    /// The parentheses that hold a query which starts with another in parentheses.
    private final BitSet compound = new BitSet();

    private Tokens(List<? extends Token> tokens) {
        this.tokens = tokens;
    }

    static List<Token> of(String sql, Position start, Dialect dialect) {
        return prepared(dialect.tokens(sql, start));
    }

    static List<Token> prepared(List<Token> tokens) {
        int depth = 0;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            switch (token.getType()) {
                case SqlLexer.OPEN, SqlLexer.OPEN_SQUARE, SqlLexer.CASE -> depth++;
                case SqlLexer.CLOSE, SqlLexer.CLOSE_SQUARE, SqlLexer.END ->
                        depth = Math.max(0, depth - 1);
                case SqlLexer.UNEXPECTED,
                        SqlLexer.OBJECT_MARK,
                        SqlLexer.COMMENT_START,
                        SqlLexer.MALFORMED_NUMBER ->
                        throw SyntaxErrors.badToken(token, tokens.subList(0, i + 1));
                default -> {}
            }
            if (depth > Limits.NESTING) {
                throw SyntaxErrors.tooDeeplyNested(token);
            }
        }
        return new Tokens(tokens).prepare();
    }

    private List<Token> prepare() {
        List<Token> prepared = new ArrayList<>();
        findCompoundQueries();
        if (type(0) == SqlLexer.WITH && changesRows()) {
            CommonToken mark = new CommonToken(tokens.getFirst());
            mark.setType(SqlParser.CHANGE);
            prepared.add(mark);
        }
        while (next < tokens.size()) {
            Token token = tokens.get(next++);
            if (token.getType() == SqlLexer.INTERVAL && !startsInterval()) {
                ((CommonToken) token).setType(SqlLexer.IDENTIFIER);
            }
            if (isBareAlias(token)) {
                CommonToken as = new CommonToken(token);
                as.setType(SqlLexer.AS);
                prepared.add(as);
            }
            prepared.add(token);
            if (compound.get(next - 1)) {
                CommonToken mark = new CommonToken(tokens.get(next));
                mark.setType(SqlParser.COMPOUND);
                prepared.add(mark);
            }
            int arrow = token.getType() == SqlLexer.OPEN ? lambdaArrow() : -1;
            if (arrow >= 0) {
                ((CommonToken) tokens.get(arrow)).setType(SqlLexer.ARROW);
                CommonToken mark = new CommonToken(token);
                mark.setType(SqlParser.LAMBDA);
                prepared.add(mark);
                if (type(next + 1) == SqlLexer.COMMA && type(next) != SqlLexer.OPEN) {
                    bracketParameters(arrow, prepared);
                }
            }
            markFreeLambda(token, prepared);
            if (token.getType() == SqlLexer.IN) {
                int open = next;
                ExpressionSyntax list = literalList(true);
                if (list != null && next - open > LONG_LIST) {
                    prepared.add(new LiteralList(tokens.get(open), list));
                } else {
                    next = open;
                }
            }
        }
        return prepared;
    }

    /// Whether the token just passed names an argument without AS, as it may in the calls that SQL
    /// spells with keywords.
    private boolean isBareAlias(Token token) {
        if (token.getType() == SqlLexer.OPEN) {
            takesAliases.set(
                    depth + 1,
                    next > 1 && KEYWORD_CALL.matcher(tokens.get(next - 2).getText()).matches());
        }
        return token.getType() == SqlLexer.IDENTIFIER
                && takesAliases.get(depth)
                && AFTER_ARGUMENT.contains(type(next))
                && LITERAL_ENDS.contains(type(next - 2));
    }

    /// Announces a lambda that is an item of WITH, or follows APPLY. `WITH doc -> 'a' AS b` reads
    /// JSON.
    private void markFreeLambda(Token token, List<Token> prepared) {
        int type = token.getType();
        depth = Math.max(0, depth + (type == SqlLexer.OPEN ? 1 : type == SqlLexer.CLOSE ? -1 : 0));
        if (type == SqlLexer.WITH || type == SqlLexer.SELECT || type == SqlLexer.OPEN) {
            inWith.set(
                    depth,
                    type == SqlLexer.WITH
                            && (next == 1
                                    || !endsValue(next - 2)
                                    || type(next - 2) == SqlLexer.AS
                                    || type(next - 2) == SqlLexer.ALL));
        }
        int lead = type == SqlLexer.OPEN && next > 1 ? type(next - 2) : type;
        boolean applied = lead == SqlLexer.APPLY;
        boolean listed =
                (lead == SqlLexer.WITH || lead == SqlLexer.COMMA)
                        && inWith.get(type == SqlLexer.OPEN ? Math.max(0, depth - 1) : depth);
        int arrow = applied || listed ? arrowAfterParameters() : -1;
        if (arrow >= 0 && (applied || type(next) == SqlLexer.OPEN || !readsJson(arrow))) {
            ((CommonToken) tokens.get(arrow)).setType(SqlLexer.ARROW);
            CommonToken mark = new CommonToken(token);
            mark.setType(SqlParser.FREE_LAMBDA);
            prepared.add(mark);
        }
    }

    /// A lambda's body reads its parameter, and what follows JSON's arrow does not.
    private boolean readsJson(int arrow) {
        String parameter = tokens.get(arrow - 1).getText();
        for (int i = arrow + 1, open = 0;
                i < tokens.size() && open >= 0 && (open > 0 || type(i) != SqlLexer.AS);
                i++) {
            open += type(i) == SqlLexer.OPEN ? 1 : type(i) == SqlLexer.CLOSE ? -1 : 0;
            if (tokens.get(i).getText().equals(parameter)
                    && (i + 1 == tokens.size() || !tokens.get(i + 1).getText().startsWith("->"))) {
                return false;
            }
        }
        return true;
    }

    /// Where the `->` is, if one name or a list of them and then that follow, or else -1.
    private int arrowAfterParameters() {
        int last = next;
        if (last < tokens.size() && type(last) == SqlLexer.OPEN) {
            do {
                last += last + 1 < tokens.size() && type(last + 1) == SqlLexer.CLOSE ? 1 : 2;
            } while (last < tokens.size() && type(last) == SqlLexer.COMMA);
            if (last >= tokens.size() || type(last) != SqlLexer.CLOSE) {
                return -1;
            }
        }
        return last + 1 < tokens.size() && tokens.get(last + 1).getText().equals("->")
                ? last + 1
                : -1;
    }

    /// Whether the first WITH clause is followed by INSERT, UPDATE, DELETE or MERGE.
    private boolean changesRows() {
        int depth = 0;
        for (int i = 0; i < tokens.size() - 1 && (depth > 0 || type(i) != SqlLexer.SELECT); i++) {
            depth += type(i) == SqlLexer.OPEN ? 1 : type(i) == SqlLexer.CLOSE ? -1 : 0;
            if (depth == 0 && type(i) == SqlLexer.CLOSE && CHANGES.contains(type(i + 1))) {
                return true;
            }
        }
        return false;
    }

    /// Finds `((SELECT ...) UNION ...)`, which starts as an expression or a join does.
    private void findCompoundQueries() {
        Deque<Integer> open = new ArrayDeque<>();
        BitSet queries = new BitSet();
        for (int i = 0; i < tokens.size() - 1; i++) {
            if (type(i) == SqlLexer.OPEN) {
                open.push(i);
                queries.set(i, QUERY_STARTS.contains(type(i + 1)));
            } else if (type(i) == SqlLexer.CLOSE && !open.isEmpty()) {
                int start = open.pop();
                if (queries.get(start) && start > 1 && type(start - 1) == SqlLexer.OPEN) {
                    // The ORDER BY in f((SELECT ...) ORDER BY x) is the call's.
                    boolean continued =
                            QUERY_CONTINUATIONS.contains(type(i + 1))
                                    && type(start - 2) != SqlLexer.IDENTIFIER
                                    && type(start - 2) != SqlLexer.QUOTED_IDENTIFIER;
                    compound.set(start - 1, continued);
                    queries.set(start - 1, continued || type(i + 1) == SqlLexer.CLOSE);
                }
            }
        }
    }

    /// Passes on the parameters ahead of an arrow, with the parentheses that they lack.
    private void bracketParameters(int arrow, List<Token> prepared) {
        CommonToken open = new CommonToken(tokens.get(next));
        open.setType(SqlLexer.OPEN);
        CommonToken close = new CommonToken(tokens.get(arrow - 1));
        close.setType(SqlLexer.CLOSE);
        prepared.add(open);
        prepared.addAll(tokens.subList(next, arrow));
        prepared.add(close);
        next = arrow;
    }

    /// Where the `->` is, if the parenthesis just passed is that of a function of arrays and a
    /// lambda follows, or else -1. Anywhere else, `->` reads JSON.
    private int lambdaArrow() {
        String function = next < 2 ? "" : tokens.get(next - 2).getText();
        if (!ARRAY_FUNCTION.matcher(function).matches() || type(next) == Token.EOF) {
            return -1;
        }

        int last = next;
        while (LAMBDA_FIRST.matcher(function).matches()
                && last + 3 < tokens.size()
                && type(last + 1) == SqlLexer.COMMA) {
            last += 2;
        }
        return last > next && tokens.get(last + 1).getText().equals("->")
                ? last + 1
                : arrowAfterParameters();
    }

    /// Whether what follows the word INTERVAL is an amount and a unit. If not, the word is a name.
    private boolean startsInterval() {
        if (type(next) == SqlLexer.STRING) {
            return true;
        }
        int depth = 0;
        for (int i = next; i < Math.min(tokens.size(), next + 1000); i++) {
            switch (type(i)) {
                case SqlLexer.OPEN, SqlLexer.OPEN_SQUARE -> depth++;
                case SqlLexer.CLOSE, SqlLexer.CLOSE_SQUARE -> depth--;
                case SqlLexer.IDENTIFIER -> {
                    if (depth == 0
                            && i > next
                            && type(i - 1) == SqlLexer.INTEGER
                            && IntervalUnits.named(tokens.get(i).getText()) != null) {
                        ((CommonToken) tokens.get(i)).setType(SqlLexer.UNIT);
                        return true;
                    }
                }
                case SqlLexer.UNIT -> {
                    if (depth == 0 && i > next && endsValue(i - 1)) {
                        return true;
                    }
                }
                case SqlLexer.COMMA, SqlLexer.INTERVAL, SqlLexer.FROM, SqlLexer.AS, SqlLexer.BY -> {
                    if (depth == 0) {
                        return false;
                    }
                }
                default -> {}
            }
            if (depth < 0) {
                return false;
            }
        }
        return false;
    }

    private boolean endsValue(int index) {
        return switch (type(index)) {
            case SqlLexer.AND,
                    SqlLexer.OR,
                    SqlLexer.NOT,
                    SqlLexer.WHERE,
                    SqlLexer.HAVING,
                    SqlLexer.WHEN,
                    SqlLexer.THEN,
                    SqlLexer.ELSE,
                    SqlLexer.ON,
                    SqlLexer.BETWEEN ->
                    false;
            case SqlLexer.CLOSE, SqlLexer.CLOSE_SQUARE, SqlLexer.QUOTED_IDENTIFIER -> true;
            default -> tokens.get(index).getText().matches("(?U).*\\w");
        };
    }

    /// Reads two or more literals, or tuples of them, in brackets. Null if anything else is there.
    private @Nullable ExpressionSyntax literalList(boolean allowTuples) {
        Token open = tokens.get(next);
        boolean isArray = open.getType() == SqlLexer.OPEN_SQUARE;
        if (!isArray && open.getType() != SqlLexer.OPEN) {
            return null;
        }
        List<ExpressionSyntax> items = new ArrayList<>();
        do {
            next++;
            ExpressionSyntax item =
                    allowTuples && type(next) == SqlLexer.OPEN ? literalList(false) : literal();
            if (item == null) {
                return null;
            }
            items.add(item);
        } while (type(next) == SqlLexer.COMMA);
        if (type(next++) != (isArray ? SqlLexer.CLOSE_SQUARE : SqlLexer.CLOSE)
                || items.size() < 2) {
            return null;
        }
        return new ExpressionSyntax.Call(
                isArray ? "array" : "tuple", items, Lexemes.position(open));
    }

    private @Nullable ExpressionSyntax literal() {
        boolean negative = type(next) == SqlLexer.MINUS;
        next += negative ? 1 : 0;
        Token token = tokens.get(next++);
        return switch (token.getType()) {
            case SqlLexer.INTEGER, SqlLexer.FRACTION, SqlLexer.NUMBER ->
                    Lexemes.number(token, negative);
            case SqlLexer.STRING -> negative ? null : Lexemes.string(token);
            case SqlLexer.NULL -> new ExpressionSyntax.NullLiteral(Lexemes.position(token));
            default -> null;
        };
    }

    private int type(int index) {
        return tokens.get(index).getType();
    }
}
