package io.coppice.sql.syntax;

import io.coppice.sql.syntax.ExpressionSyntax.AggregateCall;
import io.coppice.sql.syntax.ExpressionSyntax.Call;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Prints an expression in canonical SQL, with operators and no more parentheses than it needs.
final class ExpressionPrinter {
    private static final int ALIAS = 0;
    private static final int OR = 1;
    private static final int AND = 2;
    private static final int NOT = 3;
    private static final int TEST = 4;
    private static final int COMPARISON = 5;
    private static final int SUM = 6;
    private static final int PRODUCT = 7;
    private static final int SIGN = 8;
    private static final int PRIMARY = 9;

    private record Operator(String symbol, int precedence) {}

    private static final Map<String, Operator> INFIX =
            Map.ofEntries(
                    infix("or", "OR", OR),
                    infix("and", "AND", AND),
                    infix("equals", "=", COMPARISON),
                    infix("notEquals", "!=", COMPARISON),
                    infix("less", "<", COMPARISON),
                    infix("lessOrEquals", "<=", COMPARISON),
                    infix("greater", ">", COMPARISON),
                    infix("greaterOrEquals", ">=", COMPARISON),
                    infix("like", "LIKE", COMPARISON),
                    infix("notLike", "NOT LIKE", COMPARISON),
                    infix("notILike", "NOT ILIKE", COMPARISON),
                    infix("ilike", "ILIKE", COMPARISON),
                    infix("plus", "+", SUM),
                    infix("minus", "-", SUM),
                    infix("multiply", "*", PRODUCT),
                    infix("divide", "/", PRODUCT),
                    infix("modulo", "%", PRODUCT));

    private final StringBuilder out = new StringBuilder();

    private ExpressionPrinter() {}

    private static Map.Entry<String, Operator> infix(String name, String symbol, int precedence) {
        return Map.entry(name, new Operator(symbol, precedence));
    }

    /// Prints an item of a list, where an alias needs no parentheses.
    static String item(ExpressionSyntax expression) {
        ExpressionPrinter printer = new ExpressionPrinter();
        printer.print(expression, ALIAS);
        return printer.out.toString();
    }

    static String standalone(ExpressionSyntax expression) {
        String text = item(expression);
        return expression instanceof ExpressionSyntax.Aliased ? "(" + text + ")" : text;
    }

    private static @Nullable Operator operator(Call call) {
        Operator operator = INFIX.get(call.name());
        int count = call.arguments().size();
        return operator != null && (count == 2 || (count > 2 && operator.precedence() <= AND))
                ? operator
                : null;
    }

    private static int precedence(ExpressionSyntax expression) {
        return switch (expression) {
            case ExpressionSyntax.Aliased _ -> ALIAS;
            case ExpressionSyntax.Between _ -> TEST;
            case ExpressionSyntax.In _ -> COMPARISON;
            case ExpressionSyntax.IntegerLiteral _, ExpressionSyntax.FloatLiteral _ -> SIGN;
            case Call call when call.arguments().size() == 1 ->
                    switch (call.name()) {
                        case "not" -> NOT;
                        case "isNull", "isNotNull" -> TEST;
                        case "negate" -> SIGN;
                        default -> PRIMARY;
                    };
            case Call call -> {
                Operator operator = operator(call);
                yield operator == null ? PRIMARY : operator.precedence();
            }
            default -> PRIMARY;
        };
    }

    private void print(ExpressionSyntax expression, int least) {
        boolean parenthesised = precedence(expression) < least;
        out.append(parenthesised ? "(" : "");
        switch (expression) {
            case ExpressionSyntax.Constant constant -> out.append(constant(constant));
            case ExpressionSyntax.Parameter parameter -> out.append('$').append(parameter.number());
            case ExpressionSyntax.Name name -> out.append(names(name.parts(), "."));
            case ExpressionSyntax.Star star -> {
                star.qualifier().forEach(part -> out.append(Quoting.name(part)).append('.'));
                if (star.chosen().isEmpty()) {
                    out.append('*');
                } else {
                    list("COLUMNS(", star.chosen(), ")");
                }
                star.transformers().forEach(this::transformer);
            }
            case Call call -> call(call);
            case AggregateCall call -> aggregate(call);
            case ExpressionSyntax.Aliased aliased -> {
                print(aliased.value(), OR);
                out.append(" AS ").append(Quoting.name(aliased.alias()));
            }
            case ExpressionSyntax.NamedArgument named -> {
                out.append(Quoting.name(named.name())).append(" => ");
                print(named.value(), OR);
            }
            case ExpressionSyntax.Lambda lambda -> {
                out.append(parameters(lambda));
                print(lambda.body(), OR);
            }
            case ExpressionSyntax.Over over -> {
                aggregate(over.function());
                out.append(window(over));
            }
            case ExpressionSyntax.Cast cast -> {
                out.append("CAST(");
                print(cast.value(), OR);
                out.append(" AS ").append(SqlText.of(cast.type())).append(')');
            }
            case ExpressionSyntax.Between between -> {
                print(between.value(), TEST);
                out.append(between.negated() ? " NOT BETWEEN " : " BETWEEN ");
                print(between.low(), COMPARISON);
                out.append(" AND ");
                print(between.high(), COMPARISON);
            }
            case ExpressionSyntax.In in -> {
                print(in.value(), COMPARISON);
                out.append(in.negated() ? " NOT IN " : " IN ");
                print(in.set(), PRIMARY);
            }
            case ExpressionSyntax.Case choice -> choice(choice);
            case ExpressionSyntax.Subquery subquery ->
                    out.append('(').append(SqlText.of(subquery.query())).append(')');
            case ExpressionSyntax.Exists exists ->
                    out.append("EXISTS (").append(SqlText.of(exists.query())).append(')');
        }
        out.append(parenthesised ? ")" : "");
    }

    static String constant(ExpressionSyntax.Constant constant) {
        return switch (constant) {
            case ExpressionSyntax.IntegerLiteral number -> number.value().toString();
            case ExpressionSyntax.FloatLiteral number -> number.text();
            case ExpressionSyntax.StringLiteral string -> Quoting.string(string);
            case ExpressionSyntax.BooleanLiteral truth -> String.valueOf(truth.value());
            case ExpressionSyntax.NullLiteral _ -> "NULL";
        };
    }

    static String names(List<String> names, String separator) {
        return names.stream().map(Quoting::name).collect(Collectors.joining(separator));
    }

    /// A lambda up to its body.
    static String parameters(ExpressionSyntax.Lambda lambda) {
        String names = names(lambda.parameters(), ", ");
        return (lambda.parameters().size() == 1 ? names : "(" + names + ")") + " -> ";
    }

    /// What follows the call of a window function.
    static String window(ExpressionSyntax.Over over) {
        return (over.ignoresNulls()
                        ? " IGNORE NULLS"
                        : over.respectsNulls() ? " RESPECT NULLS" : "")
                + " OVER "
                + over.window().text();
    }

    private void call(Call call) {
        List<ExpressionSyntax> arguments = call.arguments();
        Operator operator = operator(call);
        int precedence = precedence(call);
        if (operator != null) {
            print(arguments.getFirst(), precedence <= AND ? precedence + 1 : precedence);
            for (ExpressionSyntax argument : arguments.subList(1, arguments.size())) {
                out.append(' ').append(operator.symbol()).append(' ');
                print(argument, precedence + 1);
            }
        } else if (precedence == NOT) {
            out.append("NOT ");
            print(arguments.getFirst(), NOT);
        } else if (precedence == SIGN) {
            out.append('-');
            print(arguments.getFirst(), PRIMARY);
        } else if (precedence == TEST) {
            print(arguments.getFirst(), TEST);
            out.append(call.name().equals("isNull") ? " IS NULL" : " IS NOT NULL");
        } else if (call.name().equals(QuerySyntax.GROUPING_SETS)) {
            list(call.name() + " (", arguments, ")");
        } else if (call.name().equals("array")) {
            list("[", arguments, "]");
        } else if (call.name().equals("tuple") && arguments.size() > 1) {
            list("(", arguments, ")");
        } else if (call.name().equals("arrayElement") && arguments.size() == 2) {
            print(arguments.getFirst(), PRIMARY);
            out.append('[');
            print(arguments.getLast(), OR);
            out.append(']');
        } else {
            // ClickHouse's parser would make another call of a bare date_part with a field in
            // quotes.
            boolean rewritten = call.name().equals("date_part") && arguments.size() == 2;
            list(
                    (rewritten ? Quoting.backticked(call.name()) : Quoting.name(call.name())) + "(",
                    arguments,
                    ")");
        }
    }

    private void aggregate(AggregateCall call) {
        out.append(Quoting.name(call.name()));
        if (!call.parameters().isEmpty()) {
            list("(", call.parameters(), ")");
        }
        String order =
                call.order().isEmpty()
                        ? ""
                        : "ORDER BY " + SqlText.joined(call.order(), QueryPrinter::sortItem);
        list(
                call.distinct() ? "(DISTINCT " : "(",
                call.arguments(),
                order.isEmpty()
                        ? ")"
                        : (call.withinGroup() ? ") WITHIN GROUP (" : " ") + order + ")");
        if (call.filter() != null) {
            out.append(" FILTER (WHERE ");
            print(call.filter(), OR);
            out.append(')');
        }
    }

    private void transformer(Transformer transformer) {
        switch (transformer) {
            case Transformer.Except except ->
                    out.append(" EXCEPT (")
                            .append(
                                    except.pattern() == null
                                            ? names(except.names(), ", ")
                                            : Quoting.string(except.pattern()))
                            .append(')');
            case Transformer.Replace replace ->
                    list(
                            replace.strict() ? " REPLACE STRICT (" : " REPLACE (",
                            List.copyOf(replace.values()),
                            ")");
            case Transformer.Apply(ExpressionSyntax function) ->
                    list(" APPLY (", List.of(function), ")");
        }
    }

    private void choice(ExpressionSyntax.Case choice) {
        out.append("CASE ");
        print(choice.operand(), OR);
        List<ExpressionSyntax> branches = choice.branches();
        for (int i = 0; i < branches.size(); i++) {
            out.append(i == branches.size() - 1 ? " ELSE " : i % 2 == 0 ? " WHEN " : " THEN ");
            print(branches.get(i), OR);
        }
        out.append(" END");
    }

    private void list(String open, List<ExpressionSyntax> items, String close) {
        out.append(open);
        for (int i = 0; i < items.size(); i++) {
            out.append(i > 0 ? ", " : "");
            print(items.get(i), ALIAS);
        }
        out.append(close);
    }
}
