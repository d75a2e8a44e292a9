package io.coppice.sql.parse;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Refresh;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.antlr.v4.runtime.tree.Trees;

/// Parses one statement, query, expression or type. For several statements, or for an INSERT with
/// its data, use [Script]. The dialect is ClickHouse's unless one is given.
public final class Parser {
    private static final Pattern PARAMETER = Pattern.compile("\\$[0-9]+");

    private Parser() {}

    public static Command command(String sql) {
        return command(sql, Dialect.CLICKHOUSE);
    }

    public static Command command(String sql, Dialect dialect) {
        return command(sql, Position.START, dialect);
    }

    /// Parses a statement that starts at the given place of a longer text.
    static Command command(String sql, Position start, Dialect dialect) {
        List<Token> tokens = tokens(sql, start, dialect);
        ClusterBuilder.Clause clause = ClusterBuilder.onCluster(sql, tokens);
        if (clause == null) {
            return StatementBuilder.build(parse(tokens, SqlParser::singleCommand), dialect);
        }
        Command inner =
                StatementBuilder.build(
                        parse(tokens(clause.rest(), start, dialect), SqlParser::singleCommand),
                        dialect);
        return new Command(
                new Statement.OnCluster(clause.cluster(), inner.statement(), clause.rest()),
                inner.settings(),
                inner.format());
    }

    /// Parses by any rule of the grammar, for a module that builds the tree of that rule itself.
    public static <T> T parse(
            String sql, Function<String, List<Token>> lexer, Function<SqlParser, T> rule) {
        checkLength(sql, Position.START);
        return parse(Tokens.prepared(lexer.apply(sql)), rule);
    }

    static Statement.OnConflict onConflict(String sql, Position start, Dialect dialect) {
        return StatementBuilder.build(
                parse(tokens(sql, start, dialect), SqlParser::singleConflict), dialect);
    }

    public static QuerySyntax query(String sql) {
        return new QueryBuilder(Dialect.CLICKHOUSE)
                .query(parse(sql, Position.START, SqlParser::singleQuery).query());
    }

    public static ExpressionSyntax expression(String sql) {
        // Each value of a prepared INSERT comes here, for every row.
        if (PARAMETER.matcher(sql).matches()) {
            return Lexemes.parameter(sql, Position.START);
        }
        return expression(sql, Position.START, Dialect.CLICKHOUSE);
    }

    public static ExpressionSyntax expression(String sql, Position start, Dialect dialect) {
        return new QueryBuilder(dialect)
                .expressions()
                .build(
                        parse(tokens(sql, start, dialect), SqlParser::singleExpression)
                                .expression());
    }

    /// The expression with each bare name that `rename` changes replaced.
    public static ExpressionSyntax renamed(
            ExpressionSyntax expression, UnaryOperator<String> rename) {
        int[] text = SqlText.of(expression).codePoints().toArray();
        StringBuilder out = new StringBuilder();
        int copied = 0;
        for (ParseTree node :
                Trees.getDescendants(
                        parse(
                                SqlText.of(expression),
                                Position.START,
                                SqlParser::singleExpression))) {
            if (node instanceof SqlParser.NameContext name
                    && !parameters(name).contains(Lexemes.name(name))
                    && (name.identifier().size() == 1
                            || !rename.apply(dotted(name)).equals(dotted(name)))) {
                if (parameters(name).contains(rename.apply(dotted(name)))) {
                    throw expression
                            .position()
                            .error(
                                    ErrorCode.BAD_ARGUMENTS,
                                    "A lambda that reads "
                                            + dotted(name)
                                            + " has a parameter of its new name.");
                }
                out.append(new String(text, copied, name.getStart().getStartIndex() - copied));
                out.append(Quoting.backticked(rename.apply(dotted(name))));
                copied = name.getStop().getStopIndex() + 1;
            }
        }
        return expression(out + new String(text, copied, text.length - copied));
    }

    /// The parameters of the lambdas whose bodies hold a node.
    private static Set<String> parameters(ParserRuleContext node) {
        Set<String> names = new HashSet<>();
        for (ParserRuleContext inner = node; inner.getParent() != null; inner = inner.getParent()) {
            ParserRuleContext outer = inner.getParent();
            if (outer instanceof SqlParser.LambdaContext
                    || (outer instanceof SqlParser.ArgumentsContext call
                            && inner.equals(call.body))) {
                names.addAll(
                        Lexemes.names(outer.getRuleContexts(SqlParser.IdentifierContext.class)));
                names.addAll(Lexemes.names(outer.getRuleContext(SqlParser.NamesContext.class, 0)));
            }
        }
        return names;
    }

    private static String dotted(SqlParser.NameContext name) {
        return String.join(".", Lexemes.names(name.identifier()));
    }

    /// The rows of a VALUES list.
    public static List<List<ExpressionSyntax>> rows(String sql) {
        ExpressionBuilder expressions = new QueryBuilder(Dialect.CLICKHOUSE).expressions();
        return parse(sql, Position.START, SqlParser::singleRows).row().stream()
                .map(row -> expressions.list(row.expressions()))
                .toList();
    }

    /// Reads `{'a': 'x', 'b': 'y'}`.
    public static Map<String, String> textMap(String sql) {
        List<TerminalNode> strings =
                parse(sql, Position.START, SqlParser::singleTextMap).textMap().STRING();
        Map<String, String> map = new HashMap<>();
        for (int i = 0; i < strings.size(); i += 2) {
            map.put(Lexemes.text(strings.get(i)), Lexemes.text(strings.get(i + 1)));
        }
        return map;
    }

    public static Refresh refresh(String sql) {
        return DefinitionBuilder.refresh(
                parse(
                                tokens("ALTER " + sql, Position.START, Dialect.CLICKHOUSE),
                                SqlParser::singleRefresh)
                        .refresh());
    }

    public static TypeSyntax type(String sql) {
        return TypeBuilder.build(parse(sql, Position.START, SqlParser::singleType).type());
    }

    private static <T> T parse(String sql, Position start, Function<SqlParser, T> rule) {
        return parse(tokens(sql, start, Dialect.CLICKHOUSE), rule);
    }

    private static List<Token> tokens(String sql, Position start, Dialect dialect) {
        checkLength(sql, start);
        List<Token> tokens = Tokens.of(sql, start, dialect);
        DefinitionWords.mark(tokens);
        return tokens;
    }

    private static void checkLength(String sql, Position start) {
        if (sql.length() > Limits.STATEMENT_BYTES) {
            throw SyntaxErrors.tooLong(start);
        }
    }

    private static <T> T parse(List<Token> tokens, Function<SqlParser, T> rule) {
        try {
            return rule.apply(new DepthLimitedParser(tokens, PredictionMode.SLL));
        } catch (ParseCancellationException _) {
            // The quick mode ignores context, so only the full one can tell that the text is wrong.
            try {
                return rule.apply(new DepthLimitedParser(tokens, PredictionMode.LL));
            } catch (ParseCancellationException failure) {
                RecognitionException cause =
                        requireNonNull((RecognitionException) failure.getCause());
                throw SyntaxErrors.describe(cause, tokens);
            }
        }
    }

    /// Stops at the first error, and before nesting can exhaust the stack.
    private static final class DepthLimitedParser extends SqlParser {
        private int depth;
        private int operandDepth;

        DepthLimitedParser(List<Token> tokens, PredictionMode mode) {
            super(new CommonTokenStream(new ListTokenSource(tokens)));
            removeErrorListeners();
            setErrorHandler(new BailErrorStrategy());
            getInterpreter().setPredictionMode(mode);
        }

        @Override
        public void enterRule(ParserRuleContext context, int state, int rule) {
            super.enterRule(context, state, rule);
            // One level of brackets passes through at most ten rules.
            if (++depth > 10 * (Limits.NESTING + 2)) {
                throw SyntaxErrors.tooDeeplyNested(getCurrentToken());
            }
        }

        @Override
        public void exitRule() {
            depth--;
            super.exitRule();
        }

        @Override
        public void enterRecursionRule(
                ParserRuleContext context, int state, int rule, int precedence) {
            super.enterRecursionRule(context, state, rule, precedence);
            // The rule for operators has a large frame, and a run of signs enters no other.
            if (++operandDepth > Limits.EXPRESSION_DEPTH) {
                throw SyntaxErrors.tooDeeplyNested(getCurrentToken());
            }
        }

        @Override
        public void unrollRecursionContexts(ParserRuleContext parent) {
            operandDepth--;
            super.unrollRecursionContexts(parent);
        }
    }
}
