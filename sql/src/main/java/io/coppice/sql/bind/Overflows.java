package io.coppice.sql.bind;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/// What becomes of an integer or a time that leaves its type's range.
///
/// A query lets it wrap, as ClickHouse does. In a value that is written for a column, the call is
/// computed in a wider type instead, and an error is raised if its own does not hold the result.
enum Overflows {
    WRAP,
    /// For VALUES and DEFAULT. Conversions, and arithmetic on a UInt64 that is no constant, still
    /// wrap, since hashes are cut and mixed that way.
    FAIL_IN_ARITHMETIC,
    /// For UPDATE.
    FAIL;

    private static final Set<String> ARITHMETIC =
            Set.of(
                    "plus",
                    "minus",
                    "multiply",
                    "negate",
                    "round",
                    "roundbankers",
                    "ceil",
                    "ceiling",
                    "floor");
    private static final Pattern SHIFT =
            Pattern.compile("plus|minus|(add|subtract)\\w+|(date|timestamp)_?(add|sub)|subdate");
    private static final Pattern CONVERSION =
            Pattern.compile("_cast|tou?int\\d+|todate(32|time)?|date|tounixtimestamp");

    /// The call in a form that cannot wrap, or nothing if it is to stay as it is.
    Optional<Expression> widened(
            String function, List<Expression> arguments, DataType result, FunctionContext context) {
        if (this == WRAP || arguments.isEmpty()) {
            return Optional.empty();
        }
        String name = function.toLowerCase(Locale.ROOT);
        DataType first = arguments.getFirst().type();
        if (result.isInteger() && ARITHMETIC.contains(name) && mayWrap(name, arguments)) {
            List<Expression> wide = new ArrayList<>(arguments);
            wide.set(
                    0,
                    Casts.cast(
                            wide.getFirst(),
                            DataType.decimal(DataType.MAX_PRECISION, 0)
                                    .withNullable(first.nullable()),
                            context));
            return Optional.of(FunctionRegistry.builtIn().call(name, wide, context));
        }
        if (isTime(result) && SHIFT.matcher(name).matches()) {
            List<Expression> wide =
                    arguments.stream()
                            .map(argument -> Casts.widenedTime(argument, context))
                            .toList();
            Expression moved = FunctionRegistry.builtIn().call(name, wide, context);
            return wide.stream()
                    .filter(argument -> isTime(argument.type()))
                    .findFirst()
                    .map(start ->
                            FunctionRegistry.builtIn()
                                    .call(
                                            "_unstopped",
                                            List.of(
                                                    moved,
                                                    Casts.cast(start, moved.type(), context)),
                                            context));
        }
        boolean converts =
                this == FAIL
                        && CONVERSION.matcher(name).matches()
                        && (arguments.size() == 1 || name.equals("_cast"))
                        && (isTime(result)
                                ? isTime(first)
                                : result.isAnyInteger()
                                        && result.kind() != Kind.BOOL
                                        && (first.isAnyNumber() || first.isDateTime()));
        return converts ? Optional.of(arguments.getFirst()) : Optional.empty();
    }

    private boolean mayWrap(String name, List<Expression> arguments) {
        return arguments.stream()
                        .allMatch(argument ->
                                argument.type().isInteger()
                                        && (this == FAIL
                                                || argument instanceof Literal
                                                || !argument.type().ordersUnsigned()))
                && (name.equals("negate")
                        || arguments.stream()
                                .anyMatch(argument -> argument.type().bits() == Long.SIZE));
    }

    private static boolean isTime(DataType type) {
        return type.isDate() || type.isDateTime();
    }
}
