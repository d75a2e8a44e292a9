package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.ExpressionSyntax.Call;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.TypeSyntax;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/// Builds the syntax of an expression, turning operators into calls.
final class ExpressionBuilder {
    private final QueryBuilder queries;
    private final PrimaryBuilder primaries;

    /// The levels of each tree built so far. A leaf, which has one, is left out.
    private final IdentityHashMap<ExpressionSyntax, Integer> heights = new IdentityHashMap<>();

    private int tallest;

    ExpressionBuilder(QueryBuilder queries) {
        this.queries = queries;
        this.primaries = new PrimaryBuilder(this);
    }

    List<ExpressionSyntax> list(SqlParser.@Nullable ExpressionsContext context) {
        List<ExpressionSyntax> items = new ArrayList<>();
        if (context != null) {
            for (SqlParser.AliasedContext item : context.aliased()) {
                items.add(build(item));
            }
        }
        return items;
    }

    ExpressionSyntax build(SqlParser.AliasedContext context) {
        ExpressionSyntax value = build(context.expression());
        return context.identifier() == null ? value : alias(value, context.identifier());
    }

    ExpressionSyntax alias(ExpressionSyntax value, ParserRuleContext name) {
        return measured(new ExpressionSyntax.Aliased(value, Lexemes.name(name), value.position()));
    }

    ExpressionSyntax build(SqlParser.ExpressionContext context) {
        List<ExpressionSyntax> alternatives = new ArrayList<>();
        for (SqlParser.ConjunctionContext conjunction : context.disjunction().conjunction()) {
            List<ExpressionSyntax> terms = new ArrayList<>();
            for (SqlParser.NegationContext term : conjunction.negation()) {
                terms.add(negation(term));
            }
            alternatives.add(chain("and", terms));
        }
        ExpressionSyntax result = chain("or", alternatives);
        if (context.expression().isEmpty()) {
            return result;
        }
        return call(
                "if",
                result.position(),
                result,
                build(context.expression(0)),
                build(context.expression(1)));
    }

    private ExpressionSyntax chain(String name, List<ExpressionSyntax> terms) {
        return terms.size() == 1
                ? terms.getFirst()
                : call(name, terms.getFirst().position(), terms);
    }

    private ExpressionSyntax negation(SqlParser.NegationContext context) {
        ExpressionSyntax result = comparison(context.comparison());
        for (SqlParser.TestContext test : context.test()) {
            result = test(result, test);
        }
        for (TerminalNode not : context.NOT().reversed()) {
            result = call("not", Lexemes.position(not.getSymbol()), result);
        }
        return result;
    }

    private ExpressionSyntax test(ExpressionSyntax value, SqlParser.TestContext test) {
        Position at = Lexemes.position(test);
        boolean negated = test.NOT() != null;
        if (test.NULL() != null) {
            return call(negated ? "isNotNull" : "isNull", at, value);
        }
        if (test.comparison().isEmpty()) {
            // Any number but zero is true, and NULL is neither true nor false.
            ExpressionSyntax opposite = call("not", at, value);
            ExpressionSyntax wanted = new ExpressionSyntax.BooleanLiteral(test.TRUE() == null, at);
            return call(negated ? "isDistinctFrom" : "isNotDistinctFrom", at, opposite, wanted);
        }
        ExpressionSyntax first = comparison(test.comparison(0));
        if (test.DISTINCT() != null) {
            return call(negated ? "isNotDistinctFrom" : "isDistinctFrom", at, value, first);
        }
        ExpressionSyntax high = comparison(test.comparison(1));
        return measured(new ExpressionSyntax.Between(value, first, high, negated, at));
    }

    private ExpressionSyntax comparison(SqlParser.ComparisonContext context) {
        ExpressionSyntax left = value(context.value());
        for (SqlParser.ComparisonTailContext tail : context.comparisonTail()) {
            Position at = Lexemes.position(tail);
            if (tail.QUANTIFIER() != null) {
                left = quantified(left, tail, at);
                continue;
            }
            ExpressionSyntax right = value(tail.value());
            boolean negated = tail.NOT() != null;
            left =
                    switch (tail.operator.getText().toUpperCase(Locale.ROOT)) {
                        case "IN" -> measured(new ExpressionSyntax.In(left, right, negated, at));
                        case "LIKE" -> call(negated ? "notLike" : "like", at, left, right);
                        case "ILIKE" -> call(negated ? "notILike" : "ilike", at, left, right);
                        case "~~" -> call("like", at, left, right);
                        case "!~~" -> call("notLike", at, left, right);
                        case "~~*" -> call("ilike", at, left, right);
                        case "!~~*" -> call("notILike", at, left, right);
                        case "~", "!~", "~*", "!~*" ->
                                match(left, tail.operator.getText(), right, at);
                        default -> {
                            ExpressionSyntax test = call(function(tail.operator), at, left, right);
                            yield negated ? call("not", at, test) : test;
                        }
                    };
        }
        return left;
    }

    /// `x = ANY (...)` and `x <> ALL (...)`, over a subquery or an array.
    private ExpressionSyntax quantified(
            ExpressionSyntax value, SqlParser.ComparisonTailContext tail, Position at) {
        boolean all = tail.QUANTIFIER().getText().equalsIgnoreCase("ALL");
        if (!tail.operator.getText().matches(all ? "<>|!=" : "=")) {
            throw at.error(
                    ErrorCode.SYNTAX_ERROR,
                    "Syntax error: of the quantified comparisons, only = ANY and <> ALL are supported.");
        }
        Position start = Lexemes.position(tail.OPEN().getSymbol());
        ExpressionSyntax set =
                tail.bareQuery() != null
                        ? subquery(tail.bareQuery(), false, start)
                        : call(ExpressionSyntax.ANY_OF, start, build(tail.expression()));
        return measured(new ExpressionSyntax.In(value, set, all, at));
    }

    /// `x ~ pattern`, negated by a `!` before, and blind to letter case with a `*` after.
    private ExpressionSyntax match(
            ExpressionSyntax text, String operator, ExpressionSyntax pattern, Position at) {
        ExpressionSyntax whole =
                operator.endsWith("*")
                        ? call("concat", at, ExpressionSyntax.StringLiteral.of("(?i)", at), pattern)
                        : pattern;
        ExpressionSyntax test = call("match", at, text, whole);
        return operator.startsWith("!") ? call("not", at, test) : test;
    }

    ExpressionSyntax cast(ExpressionSyntax value, TypeSyntax type, Position at) {
        return measured(dialect().cast(value, type, at));
    }

    Dialect dialect() {
        return queries.dialect();
    }

    /// Walks a chain of operators in a loop, since the parser's tree of it is as deep as it is
    /// long.
    ExpressionSyntax value(SqlParser.ValueContext context) {
        Deque<SqlParser.ValueContext> operations = new ArrayDeque<>();
        SqlParser.ValueContext innermost = context;
        while (!(innermost instanceof SqlParser.PrimaryValueContext)) {
            operations.push(innermost);
            innermost = innermost.getRuleContext(SqlParser.ValueContext.class, 0);
        }
        SqlParser.PrimaryContext primary = ((SqlParser.PrimaryValueContext) innermost).primary();
        ExpressionSyntax result;
        if (primary instanceof SqlParser.NumberLiteralContext
                && operations.peek() instanceof SqlParser.SignContext sign
                && sign.MINUS() != null) {
            operations.pop();
            result = Lexemes.number(primary.getStart(), true);
        } else {
            result = primaries.build(primary);
        }
        List<ExpressionSyntax> concatenated = new ArrayList<>();
        for (SqlParser.ValueContext operation : operations) {
            // Nothing binds more loosely than ||, so its operands end the chain.
            if (operation instanceof SqlParser.BinaryContext binary
                    && binary.operator.getText().equals("||")) {
                concatenated.add(value(binary.value(1)));
            } else {
                result = apply(operation, result);
            }
        }
        concatenated.addFirst(result);
        return chain("concat", concatenated);
    }

    private ExpressionSyntax apply(SqlParser.ValueContext operation, ExpressionSyntax operand) {
        Position at = operand.position();
        return switch (operation) {
            case SqlParser.BinaryContext binary ->
                    call(
                            function(binary.operator),
                            Lexemes.position(binary.operator),
                            operand,
                            value(binary.value(1)));
            case SqlParser.SignContext sign ->
                    sign.MINUS() == null
                            ? operand
                            : call("negate", Lexemes.position(sign), operand);
            case SqlParser.SubscriptContext subscript ->
                    call("arrayElement", at, operand, build(subscript.expression()));
            case SqlParser.TupleElementContext element -> {
                CommonToken digits = new CommonToken(element.getStop());
                digits.setType(SqlLexer.INTEGER);
                digits.setText(digits.getText().substring(1));
                yield call("tupleElement", at, operand, Lexemes.number(digits, false));
            }
            case SqlParser.CastOperatorContext cast ->
                    cast(operand, TypeBuilder.build(cast.type()), at);
            case SqlParser.ExpandedFieldContext field -> {
                int number = field.EXPANDED_FIELD().getText().equalsIgnoreCase("x") ? 1 : 2;
                yield call(
                        "tupleElement",
                        at,
                        operand,
                        new ExpressionSyntax.IntegerLiteral(BigInteger.valueOf(number), at));
            }
            default -> throw new IllegalStateException("No builder for " + operation.getClass());
        };
    }

    private static String function(Token operator) {
        return switch (operator.getText().toUpperCase(Locale.ROOT)) {
            case "=", "==" -> "equals";
            case "!=", "<>" -> "notEquals";
            case "<" -> "less";
            case "<=" -> "lessOrEquals";
            case ">" -> "greater";
            case ">=" -> "greaterOrEquals";
            case "<=>" -> "isNotDistinctFrom";
            case "REGEXP" -> "match";
            case "->" -> "jsonField";
            case "->>" -> "jsonFieldText";
            case "+" -> "plus";
            case "-" -> "minus";
            case "*" -> "multiply";
            case "/" -> "divide";
            case "%", "MOD" -> "modulo";
            case "&" -> "bitAnd";
            case "DIV" -> "intDiv";
            default -> throw new IllegalStateException("No function for " + operator.getText());
        };
    }

    /// Builds a subquery, whose height is that of the tallest expression inside it.
    ExpressionSyntax subquery(SqlParser.BareQueryContext context, boolean exists, Position at) {
        int outside = tallest;
        tallest = 0;
        QuerySyntax query = queries.query(context);
        ExpressionSyntax result =
                exists
                        ? new ExpressionSyntax.Exists(query, at)
                        : new ExpressionSyntax.Subquery(query, at);
        heights.put(result, ++tallest);
        tallest = Math.max(outside, tallest);
        return result;
    }

    ExpressionSyntax call(String name, Position position, ExpressionSyntax... arguments) {
        return call(name, position, List.of(arguments));
    }

    ExpressionSyntax call(String name, Position position, List<ExpressionSyntax> arguments) {
        return measured(new Call(name, arguments, position));
    }

    /// Refuses a tree that is too deep for the code that walks it by recursion.
    ExpressionSyntax measured(ExpressionSyntax expression) {
        int height = 1;
        for (ExpressionSyntax child : expression.children()) {
            height = Math.max(height, 1 + heights.getOrDefault(child, 1));
        }
        if (height > Limits.EXPRESSION_DEPTH) {
            throw SyntaxErrors.tooDeepExpression(expression.position());
        }
        heights.put(expression, height);
        tallest = Math.max(tallest, height);
        return expression;
    }

    ExpressionSyntax named(SqlParser.IdentifierContext name, ExpressionSyntax value) {
        return measured(
                new ExpressionSyntax.NamedArgument(
                        Lexemes.name(name), value, Lexemes.position(name)));
    }

    List<QuerySyntax.SortItem> sortItems(SqlParser.@Nullable OrderByContext context) {
        return context == null
                ? List.of()
                : context.sortItem().stream()
                        .map(item ->
                                new QuerySyntax.SortItem(
                                        build(item.aliased()),
                                        item.DESC() != null || item.DESCENDING() != null,
                                        item.FIRST() != null,
                                        item.fill() == null ? null : fill(item.fill())))
                        .toList();
    }

    private QuerySyntax.Fill fill(SqlParser.FillContext fill) {
        return new QuerySyntax.Fill(
                fill.from == null ? null : build(fill.from),
                fill.to == null ? null : build(fill.to),
                fill.step == null ? null : build(fill.step),
                fill.INTERPOLATE() == null ? null : Lexemes.names(fill.identifier()),
                Lexemes.position(fill));
    }
}
