package io.coppice.sql.bind;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.syntax.ExpressionSyntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/// Finds types for the arguments of a call that have none of their own: parameters, and
/// PostgreSQL's text for an array.
final class UntypedValues {
    /// Functions whose arguments are alike, so that one tells the type of another.
    private static final Set<String> ALIKE =
            Set.of(
                    "equals",
                    "notequals",
                    "less",
                    "lessorequals",
                    "greater",
                    "greaterorequals",
                    "isdistinctfrom",
                    "isnotdistinctfrom",
                    "plus",
                    "minus",
                    "multiply",
                    "divide",
                    "modulo",
                    "coalesce",
                    "ifnull",
                    "nullif",
                    "least",
                    "greatest",
                    "array");

    /// Functions that take whole numbers too, which would be the wrong guess.
    private static final Set<String> OF_REALS =
            Set.of(
                    "abs",
                    "ceil",
                    "ceiling",
                    "exp",
                    "floor",
                    "ln",
                    "log",
                    "pow",
                    "power",
                    "sqrt",
                    "sin",
                    "cos",
                    "to_timestamp");

    private static final List<DataType> USUAL =
            List.of(
                    DataType.STRING,
                    DataType.INT64,
                    DataType.FLOAT64,
                    DataType.timestamp(6, null),
                    DataType.BOOL);

    private UntypedValues() {}

    static boolean isUntyped(ExpressionSyntax syntax) {
        return syntax instanceof ExpressionSyntax.Parameter || isArrayText(syntax);
    }

    static boolean isArrayText(ExpressionSyntax syntax) {
        return syntax instanceof ExpressionSyntax.StringLiteral text
                && text.bytes().startsWith("{");
    }

    /// The type for what is compared or combined with `other`. That of a literal is too narrow.
    static DataType like(Expression other) {
        DataType type = other.type();
        return other instanceof Literal
                        && type.isInteger()
                        && type.kind() != Kind.BOOL
                        && !type.truth()
                ? DataType.INT64
                : type;
    }

    /// Binds the call with the first type that fits, trying that of its other arguments before the
    /// usual ones.
    static Expression call(ExpressionSyntax.Call call, ExpressionBinder binder, Binding binding) {
        String name = call.name().toLowerCase(Locale.ROOT);
        List<ExpressionSyntax> syntax = call.arguments();
        Map<Integer, Expression> typed = new HashMap<>();
        List<DataType> candidates = new ArrayList<>();
        for (int i = 0; i < syntax.size(); i++) {
            if (isCondition(name, i, syntax.size())) {
                typed.put(i, binder.bind(syntax.get(i), DataType.BOOL));
            } else if (!isUntyped(syntax.get(i))) {
                Expression argument = binder.bind(syntax.get(i));
                typed.put(i, argument);
                if ((ALIKE.contains(name) || isChoice(name))
                        && argument.type().kind() != Kind.NOTHING
                        && candidates.isEmpty()) {
                    candidates.add(like(argument));
                }
            }
        }
        if (OF_REALS.contains(name)) {
            candidates.add(DataType.FLOAT64);
        }
        // A value that does not fit what it is compared with is an error, and no reason to try on.

        if (candidates.isEmpty() || name.equals("plus") || name.equals("minus")) {
            candidates.addAll(USUAL);
        }
        CoppiceException first = null;
        for (DataType candidate : candidates) {
            try {
                List<Expression> arguments = new ArrayList<>();
                for (int i = 0; i < syntax.size(); i++) {
                    Expression known = typed.get(i);
                    arguments.add(known != null ? known : binder.bind(syntax.get(i), candidate));
                }
                return binding.call(call.name(), call.position(), arguments);
            } catch (CoppiceException misfit) {
                first = first == null ? misfit : first;
            }
        }
        throw requireNonNull(first);
    }

    private static boolean isChoice(String name) {
        return name.equals("if") || name.equals("multiif");
    }

    private static boolean isCondition(String name, int index, int count) {
        return isChoice(name)
                ? index % 2 == 0 && index < count - 1
                : name.equals("and") || name.equals("or") || name.equals("not");
    }
}
