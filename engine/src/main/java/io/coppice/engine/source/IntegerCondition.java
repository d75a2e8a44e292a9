package io.coppice.engine.source;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/// An integer column, compared with a number. Every SQL system means the same by that, which does
/// not hold for text, floats or times, so another server may apply it.
///
/// @param field the column's place in its table
/// @param test what follows the column's name, such as ` >= 7`
public record IntegerCondition(int field, String test) {
    private static final List<String> FUNCTIONS =
            List.of("equals", "notEquals", "less", "lessOrEquals", "greater", "greaterOrEquals");
    private static final List<String> OPERATORS = List.of("=", "<>", "<", "<=", ">", ">=");

    static List<IntegerCondition> of(Plan.Scan scan) {
        List<IntegerCondition> found = new ArrayList<>();
        for (Expression conjunct : scan.conjuncts()) {
            if (conjunct instanceof Call call
                    && FUNCTIONS.contains(call.name())
                    && call.arguments().getFirst() instanceof Column column
                    && scan.sources().containsKey(column)
                    && call.arguments().getLast() instanceof Literal value
                    && !value.isNull()
                    && column.type().isInteger()
                    && value.type().isInteger()) {
                found.add(
                        new IntegerCondition(
                                scan.sources().get(column),
                                " "
                                        + OPERATORS.get(FUNCTIONS.indexOf(call.name()))
                                        + " "
                                        + (value.type().ordersUnsigned()
                                                ? Long.toUnsignedString(value.longValue())
                                                : Long.toString(value.longValue()))));
            }
        }
        return found;
    }

    /// A WHERE clause with a space before it, or nothing.
    ///
    /// @param names each field's name, in quotes
    public static String where(List<IntegerCondition> conditions, IntFunction<String> names) {
        return conditions.isEmpty()
                ? ""
                : conditions.stream()
                        .map(condition -> names.apply(condition.field) + condition.test)
                        .collect(Collectors.joining(" AND ", " WHERE ", ""));
    }
}
