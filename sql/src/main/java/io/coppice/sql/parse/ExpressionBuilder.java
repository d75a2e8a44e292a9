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
                terms.add(PredicateBuilder.build(term, this));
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

    ExpressionSyntax cast(ExpressionSyntax value, TypeSyntax type, Position at) {
        return measured(new ExpressionSyntax.Cast(value, type, at));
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
        while (!operations.isEmpty()) {
            SqlParser.ValueContext operation = operations.pop();
            // Nothing binds more loosely than ||, so its operands end the chain.
            if (operation instanceof SqlParser.BinaryContext binary
                    && binary.operator.getType() != SqlParser.OPERATOR
                    && binary.operator.getText().equals("||")) {
                concatenated.add(value(binary.value(1)));
            } else if (operation instanceof SqlParser.SubscriptContext first
                    && dialect().isStandard()) {
                List<SqlParser.SubscriptContext> run = new ArrayList<>(List.of(first));
                while (operations.peek() instanceof SqlParser.SubscriptContext) {
                    run.add((SqlParser.SubscriptContext) operations.pop());
                }
                result = subscripts(run, result);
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
                    sign.MINUS() != null
                            ? call("negate", Lexemes.position(sign), operand)
                            : dialect().isStandard()
                                    ? call("+", Lexemes.position(sign), operand)
                                    : operand;
            case SqlParser.PrefixContext prefix ->
                    call(prefix.OPERATOR().getText(), Lexemes.position(prefix), operand);
            case SqlParser.CollateContext collate ->
                    call(
                            "collate",
                            at,
                            operand,
                            ExpressionSyntax.StringLiteral.of(
                                    Lexemes.name(collate.identifier()), at));
            case SqlParser.AtZoneContext zoned ->
                    call("timezone", at, value(zoned.value(1)), operand);
            case SqlParser.AtLocalContext _ -> call("timezone", at, operand);
            case SqlParser.SubscriptContext subscript ->
                    call("arrayElement", at, operand, index(subscript));
            case SqlParser.TupleElementContext element -> {
                CommonToken digits = new CommonToken(element.getStop());
                digits.setType(SqlLexer.INTEGER);
                digits.setText(digits.getText().substring(1));
                yield call("tupleElement", at, operand, Lexemes.number(digits, false));
            }
            case SqlParser.CastOperatorContext cast ->
                    cast(operand, TypeBuilder.build(cast.type()), at);
            case SqlParser.FieldContext field ->
                    call(
                            "tupleElement",
                            at,
                            operand,
                            ExpressionSyntax.StringLiteral.of(
                                    field.identifier() == null
                                            ? "*"
                                            : Lexemes.name(field.identifier()),
                                    at));
            default -> throw new IllegalStateException("No builder for " + operation.getClass());
        };
    }

    private ExpressionSyntax index(SqlParser.SubscriptContext context) {
        if (context.colon != null || context.lower == null) {
            throw Lexemes.position(context.getStop())
                    .error(
                            ErrorCode.SYNTAX_ERROR,
                            "Syntax error: expected one index between [ and ].");
        }
        return build(context.lower);
    }

    /// To the standard `a[i][j]` is one step into two dimensions. Beside a slice, `[n]` is `[1:n]`.
    private ExpressionSyntax subscripts(
            List<SqlParser.SubscriptContext> run, ExpressionSyntax array) {
        Position at = array.position();
        boolean slices = run.stream().anyMatch(subscript -> subscript.colon != null);
        ExpressionSyntax first = new ExpressionSyntax.IntegerLiteral(BigInteger.ONE, at);
        List<ExpressionSyntax> arguments = new ArrayList<>(List.of(array));
        for (SqlParser.SubscriptContext subscript : run) {
            if (subscript.colon == null) {
                arguments.addAll(
                        slices ? List.of(first, index(subscript)) : List.of(index(subscript)));
            } else {
                arguments.add(subscript.lower == null ? first : build(subscript.lower));
                arguments.add(
                        subscript.upper == null
                                ? new ExpressionSyntax.IntegerLiteral(
                                        BigInteger.valueOf(Integer.MAX_VALUE), at)
                                : build(subscript.upper));
            }
        }
        return call(slices ? "[:]" : "arrayElement", at, arguments);
    }

    static String function(Token operator) {
        if (operator.getType() == SqlParser.OPERATOR || operator.getType() == SqlParser.CARET) {
            return operator.getText();
        }
        return switch (operator.getText().toUpperCase(Locale.ROOT)) {
            case "=", "==" -> "equals";
            case "!=", "<>" -> "notEquals";
            case "<" -> "less";
            case "<=" -> "lessOrEquals";
            case ">" -> "greater";
            case ">=" -> "greaterOrEquals";
            case "<=>" -> "isNotDistinctFrom";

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

    ExpressionSyntax build(SqlParser.ArgumentContext context) {
        if (context.VARIADIC() != null) {
            return call("variadic", Lexemes.position(context), build(context.aliased()));
        }
        ExpressionSyntax value = build(context.aliased());
        return context.identifier() == null ? value : named(context.identifier(), value);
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
                                        item.COLLATE() == null
                                                ? build(item.aliased())
                                                : call(
                                                        ExpressionSyntax.COLLATED,
                                                        Lexemes.position(item),
                                                        build(item.aliased()),
                                                        Lexemes.string(item.STRING().getSymbol())),
                                        item.DESC() != null || item.DESCENDING() != null,
                                        item.FIRST() != null
                                                || (item.NULLS() == null
                                                        && item.DESC() != null
                                                        && dialect().isStandard()),
                                        item.fill() == null ? null : fill(item.fill())))
                        .toList();
    }

    private QuerySyntax.Fill fill(SqlParser.FillContext fill) {
        return new QuerySyntax.Fill(
                fill.from == null ? null : build(fill.from),
                fill.to == null ? null : build(fill.to),
                fill.step == null ? null : build(fill.step),
                fill.INTERPOLATE() == null
                        ? null
                        : fill.interpolated().stream()
                                .map(column ->
                                        new QuerySyntax.Interpolated(
                                                Lexemes.name(column.identifier()),
                                                column.expression() == null
                                                        ? null
                                                        : build(column.expression())))
                                .toList(),
                Lexemes.position(fill));
    }
}
