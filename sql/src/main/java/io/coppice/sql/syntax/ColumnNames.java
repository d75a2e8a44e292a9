package io.coppice.sql.syntax;

import io.coppice.sql.syntax.ExpressionSyntax.AggregateCall;
import io.coppice.sql.syntax.ExpressionSyntax.Call;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/// Names a result column after its expression, as ClickHouse does: `a + 1` is `plus(a, 1)`.
public final class ColumnNames {
    private final StringBuilder out = new StringBuilder();

    private ColumnNames() {}

    public static String of(ExpressionSyntax expression) {
        ColumnNames names = new ColumnNames();
        names.print(expression);
        return names.out.toString();
    }

    private void print(ExpressionSyntax expression) {
        switch (expression) {
            case ExpressionSyntax.Aliased aliased -> out.append(aliased.alias());
            case ExpressionSyntax.Name name ->
                    out.append(name.parts().getFirst())
                            .append(
                                    name.parts().stream()
                                            .skip(1)
                                            .map(part ->
                                                    part.startsWith(":") || part.startsWith("^")
                                                            ? "."
                                                                    + part.charAt(0)
                                                                    + "`"
                                                                    + part.substring(1)
                                                                    + "`"
                                                            : "." + part)
                                            .collect(Collectors.joining()));
            case Call call when call.name().equals("array") && allConstant(call) ->
                    list("[", call.arguments(), "]");
            case Call call
                    when call.name().equals("tuple")
                            && call.arguments().size() > 1
                            && allConstant(call) ->
                    list("(", call.arguments(), ")");
            case Call call -> list(call.name() + "(", call.arguments(), ")");
            case AggregateCall call -> aggregate(call);
            case ExpressionSyntax.Lambda lambda ->
                    list(
                            "lambda(tuple(" + String.join(", ", lambda.parameters()) + "), ",
                            lambda.children(),
                            ")");
            case ExpressionSyntax.Over over -> {
                aggregate(over.function());
                out.append(ExpressionPrinter.window(over));
            }
            case ExpressionSyntax.Cast cast -> {
                String type = Quoting.string(SqlText.of(cast.type()));
                list("CAST(", cast.children(), ", " + type + ")");
            }
            case ExpressionSyntax.Between between -> {
                boolean negated = between.negated();
                List<ExpressionSyntax> low = List.of(between.value(), between.low());
                List<ExpressionSyntax> high = List.of(between.value(), between.high());
                list(negated ? "or(less(" : "and(greaterOrEquals(", low, "), ");
                list(negated ? "greater(" : "lessOrEquals(", high, "))");
            }
            case ExpressionSyntax.In in ->
                    list(in.negated() ? "notIn(" : "in(", in.children(), ")");
            case ExpressionSyntax.Case choice ->
                    list("caseWithExpression(", choice.children(), ")");
            case ExpressionSyntax.FloatLiteral number
                    when Math.abs(number.value()) < 1e21 && Math.abs(number.value()) >= 1e-6 -> {
                String digits =
                        BigDecimal.valueOf(number.value()).stripTrailingZeros().toPlainString();
                out.append(digits).append(digits.contains(".") ? "" : ".");
            }
            case ExpressionSyntax.Constant _,
                    ExpressionSyntax.Parameter _,
                    ExpressionSyntax.Star _,
                    ExpressionSyntax.NamedArgument _,
                    ExpressionSyntax.Subquery _,
                    ExpressionSyntax.Exists _ ->
                    out.append(SqlText.of(expression));
        }
    }

    private void aggregate(AggregateCall call) {
        if (!call.order().isEmpty()) {
            out.append(SqlText.of(call));
            return;
        }
        out.append(call.name()).append(call.distinct() ? "Distinct" : "");
        List<ExpressionSyntax> arguments = new ArrayList<>(call.arguments());
        if (call.filter() != null) {
            out.append("If");
            arguments.add(call.filter());
        }
        if (!call.parameters().isEmpty()) {
            list("(", call.parameters(), ")");
        }
        list("(", arguments, ")");
    }

    private static boolean allConstant(Call call) {
        return call.arguments().stream().allMatch(ExpressionSyntax.Constant.class::isInstance);
    }

    private void list(String open, List<ExpressionSyntax> items, String close) {
        out.append(open);
        for (int i = 0; i < items.size(); i++) {
            out.append(i > 0 ? ", " : "");
            print(items.get(i));
        }
        out.append(close);
    }
}
